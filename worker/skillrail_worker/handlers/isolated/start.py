"""The guest's script. In: its connection's descriptor, and the folder of the package skillrail."""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def _add_package(folder: Path) -> None:
    """Alone: the folder around it holds the worker's other packages."""
    spec = spec_from_file_location(folder.name, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[folder.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[folder.name])


# No longer the host's child, so the host still sees at a glance that a skill has left none.
if __name__ == "__main__" and not os.fork():
    _add_package(Path(sys.argv[2]))
    _add_package(Path(__file__).parents[2])
    from skillrail_worker.handlers.isolated.guest import serve

    serve(int(sys.argv[1]))
