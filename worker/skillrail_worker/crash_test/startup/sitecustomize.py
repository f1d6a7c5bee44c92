"""Python imports this at its start, in each process that a skill under test starts."""

import runpy
from pathlib import Path

# By its path, since an isolated skill's environment lacks our packages.
runpy.run_path(str(Path(__file__).parents[1] / "confine.py"))["stop_calls"]()
