"""Methods in users' own modules, which go by `name@module`.

A model file is data, so it cannot make asmpipe import a module: the user must have named it.
"""

import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from asmpipe.errors import InputError

ALLOWED = "ASMPIPE_METHODS"  # an environment variable, so that jobs and worker processes inherit it


def allow(module: str) -> None:
    if module not in (allowed := os.environ.get(ALLOWED, "").split()):
        os.environ[ALLOWED] = " ".join([*allowed, module])


def import_own(module: str) -> ModuleType:
    """From Python's path, or else from the working directory."""
    if module not in sys.modules:
        if module not in os.environ.get(ALLOWED, "").split():
            raise InputError(
                f"the model's method is in the module {module!r}. If you trust that module, "
                f"import it first, or name it in the environment variable {ALLOWED}"
            )
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
    return import_module(module)
