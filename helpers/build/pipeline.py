"""A build: run what is out of date, then typeset, pack and write each report."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from threading import Thread

from filelock import FileLock
from tqdm import tqdm

from helpers.build import publish
from helpers.build.running import Runner
from helpers.project import cells, settings
from helpers.project.errors import InputError, explained
from helpers.project.files import write_atomically
from helpers.project.folder import SETTINGS_FILE, notebook_path, root
from helpers.project.reports import Report
from helpers.tracking import inputs, runs, stamps, watch
from helpers.tracking.runs import Run

TO_SUPPLY = {
    "author": "your name",
    "student_id": "your id, which names the files that you hand in",
    "photos": "your own digits; or draw or upload them in notebook 05",
    "kaggle": "the course's Kaggle files, from which the twelve entries are made",
    "leaderboard": "the screenshot of your Kaggle scores",
    "grids": "your own grids; or click them in notebook 08",
    "table": "the set that you were assigned, unless it is heart-cleveland",
}


def build_all(reports: Sequence[Report], execute: bool, keep_outputs: bool) -> bool:
    """Build each report, going on past any that fails. Returns whether all were built."""
    runner, built = Runner(), {}
    publish.lock_folder().mkdir(parents=True, exist_ok=True)
    # The five are independent. A user's report may read what an earlier one wrote, so it waits.
    stock = [name for report in reports if execute and report.stock for name in report.notebooks]
    second_lane = Thread(target=_from_the_end, args=(stock, runner), daemon=True)
    second_lane.start()
    for report in reports:
        started = time.perf_counter()
        try:
            done = _run(report, runner) if execute else list(_recall(report, runner))
            with FileLock(publish.lock_folder() / f"report {report.name}.lock"):
                notebooks = {run.name: run.within(runner.read(run.name)) for run in done}
                made = publish.publish(report, done, notebooks, execute and keep_outputs)
            _gather_results(done)
            tqdm.write(f"{made} ({time.perf_counter() - started:.0f} s)")
            built[report] = done
        except (InputError, OSError) as error:
            tqdm.write(f"Error: {explained(error)}", sys.stderr)
    second_lane.join()  # it may be in a report that failed
    if missing := _still_to_supply([run for r in built if r.stock for run in built[r]]):
        tqdm.write(f"Still yours to supply, in {SETTINGS_FILE}:\n{missing}")
    return len(built) == len(reports)


def _from_the_end(names: list[str], runner: Runner) -> None:
    """Run the notebooks that borrow nothing, until the build, which begins at the start, has them.

    One notebook fills the other's pauses; a third would only fill the memory.
    """
    for name in reversed(names):
        with watch.unwatched(), suppress(Exception):  # which is reported in its turn
            if name not in runner.settled and not runner.lenders(name):
                runner.fresh(name)


def _run(report: Report, runner: Runner) -> list[Run]:
    """Up-to-date runs of the notebooks, even if one is edited while another runs."""
    report.require_notebooks()
    for _ in range(3):
        done = [runner.fresh(name) for name in report.notebooks]
        changes = {
            run.name: "it was saved again"
            if cells.read(notebook_path(run.name)) != runner.read(run.name)
            else inputs.changed(run.inputs)
            for run in done
        }
        if not any(changes.values()):
            return done
        for name in report.notebooks:
            del runner.settled[name], runner.notebooks[name]
    name = max(changes, key=lambda name: bool(changes[name]))
    raise InputError(f"{name} never settles: each time it has run, {changes[name]}.")


def _recall(report: Report, runner: Runner) -> Iterator[Run]:
    report.require_notebooks()
    for name in report.notebooks:
        try:
            run = stamps.recall(name, runner.read(name))
            run.within(runner.read(name))
        except InputError as error:
            raise InputError(f"{error} Build without --no-execute.") from None
        if run.doubt:
            tqdm.write(f"{name} uses {run.doubt}: only this folder was checked.", sys.stderr)
        yield run


def _still_to_supply(done: list[Run]) -> str:
    read = {key.removeprefix("setting:") for run in done for key in ("author", *run.inputs)}
    given = {
        key
        for key, value in vars(settings.load()).items()
        if value != getattr(settings.Settings, key)
    }
    missing = read - given - settings.read(root()).keys()
    return "\n".join(f"  {key}: {what}" for key, what in TO_SUPPLY.items() if key in missing)


def _gather_results(done: list[Run]) -> None:
    """Write the numbers of these runs and of the other notebooks' last ones."""
    results: dict[str, float] = {}
    with FileLock(publish.lock_folder() / "results.lock"):
        for name in sorted(path.stem for path in (root() / "notebooks").glob("*.ipynb")):
            if last := runs.saved(name):
                results |= last[0].results
            elif not settings.load().quick:
                results |= stamps.read(name).get("results", {})
        for run in done:
            results |= run.results
        text = json.dumps(results, indent=2, sort_keys=True) + "\n"
        write_atomically(publish.out_folder() / "results.json", text.encode())
