"""Runs mypy on `helpers`, `training`, and each notebook's imports and algorithm cells."""

import subprocess
import sys
from pathlib import Path

from helpers.project import cells

modules = []
for notebook in sorted(Path("notebooks").glob("*.ipynb")):
    module = Path(".cache/algorithms") / f"notebook_{notebook.stem}.py"
    module.parent.mkdir(parents=True, exist_ok=True)
    module.write_text(cells.source(notebook.stem, "setup", "algorithm"), "utf-8")
    modules.append(module)
sys.exit(subprocess.call([sys.executable, "-m", "mypy", "helpers", "training", *modules]))
