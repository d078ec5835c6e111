"""Brings notebooks up to date, running those that are not."""

import json
import os
import re
import sys
import uuid
import zipfile
from concurrent.futures import Future

from filelock import FileLock
from tqdm import tqdm

from helpers.project import cells, words
from helpers.project.errors import InputError
from helpers.project.files import digest_path
from helpers.project.folder import BUILD, FORCE, PACKAGE, RUNNING, notebook_path
from helpers.tracking import inputs, runs
from helpers.tracking.runs import Run

BORROWING = re.compile(r"""^[^#\n]*\bborrow\(["']([^"']+)["']\)""", re.MULTILINE)


class Runner:
    """Looks at each notebook once, however many threads ask for it."""

    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.build = os.environ.get(BUILD) or uuid.uuid4().hex
        self.notebooks: dict[str, cells.Notebook] = {}  # as they were read
        self.settled: dict[str, Future[Run]] = {}

    def fresh(self, name: str) -> Run:
        """An up-to-date run: the saved one, or a new one."""
        if name in os.environ.get(RUNNING, "").split("/"):
            raise InputError(f"{name} borrows from itself, perhaps through another notebook.")
        mine: Future[Run] = Future()
        if self.settled.setdefault(name, mine) is mine:
            try:
                mine.set_result(self._settle(name))
            except BaseException as error:
                mine.set_exception(error)
        return self.settled[name].result()

    def read(self, name: str) -> cells.Notebook:
        if name not in self.notebooks:
            self.notebooks[name] = cells.read(notebook_path(name))
        return self.notebooks[name]

    def lenders(self, name: str) -> list[str]:
        sources = (cells.text(cell["source"]) for cell in cells.code_cells(self.read(name)))
        return BORROWING.findall("\n".join(sources))

    def _settle(self, name: str) -> Run:
        notebook = self.read(name)
        runs.path(name).parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(runs.path(name).with_suffix(".lock"))
        with lock:
            last = runs.saved(name)
        if last and not (cause := self._cause(*last, notebook)):
            return last[0]
        for lender in self.lenders(name):
            if lender < name:  # so that its progress shows; the order rules out a circle
                self.fresh(lender)
        with lock:
            meanwhile = runs.saved(name)
            if not meanwhile or last and meanwhile[1] == last[1]:
                return self._execute(name, notebook, f"{name} ({cause})" if last else name)
        return self._settle(name)  # another build, or a borrower, has just run it

    def _cause(self, run: Run, build: str, notebook: cells.Notebook) -> str:
        """Why the run must be repeated; nothing if it need not be."""
        if build != self.build and (run.doubt or FORCE in os.environ):
            return f"it uses {run.doubt}, so it always runs" if run.doubt else "forced"
        try:
            cause = run.outdated(notebook, self.fresh)
            if not cause:
                run.within(notebook)
        except words.UnknownName:
            return "its words name a new value"
        return cause

    def _execute(self, name: str, notebook: cells.Notebook, title: str) -> Run:
        from helpers.build.kernel import execute  # slow to import, and often not needed

        # Digests are taken first, so that an edit made during the run puts it out of date.
        helpers = {p.relative_to(PACKAGE).as_posix(): digest_path(p) for p in PACKAGE.rglob("*.py")}
        journal = runs.path(name).with_suffix(".partial")
        outputs = execute(name, notebook, journal, self.build, None if self.quiet else title)
        with zipfile.ZipFile(journal) as archive:
            noted = json.loads(archive.read("journal.json"))

        read = noted.pop("inputs") | {f"helper:{f}": helpers.get(f) for f in noted.pop("helpers")}
        borrowed = {
            k.split(":", 1)[1]: read.pop(k) for k in list(read) if k.startswith("borrowed:")
        }
        if noted["doubt"]:
            read["the working folder:"] = inputs.state("the working folder:")
        for output in (o for cell in outputs for o in cell if o.get("name") == "stderr"):
            tqdm.write(f"{name}: {output['text'].strip()}", sys.stderr)
        outputs = [[o for o in cell if o.get("name") != "stderr"] for cell in outputs]
        code = words.code_digest(notebook)
        run = Run(name, outputs, code, dict(sorted(read.items())), borrowed, **noted)
        runs.save(run, journal, self.build)
        return run
