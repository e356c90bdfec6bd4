"""The one way that hot loops are compiled."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from asmpipe.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first use, keep the machine code on disk, and release the GIL.

    A kernel may use the kernels and constants that its file imports by name. Sums may be
    reordered so that they vectorise, but NaN and infinity keep their meaning.
    """
    compile_ = numba.njit(
        cache=True,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz", "arcp"},
        # Otherwise fresh and cached machine code can sum in different orders.
        forceinline=True,
    )
    compiled: Any = compile_(function)
    # numba's own stamp is the time of one file, so it would miss an edit to an imported kernel.
    compiled._cache._cache_file._source_stamp = _checksum(function.__module__)
    return cast(Function, compiled)


@cache
def _checksum(module_name: str) -> str:
    """Of a module's source, its constants, and the sources of the kernels that it imports."""
    module = sys.modules[module_name]
    checksum = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    for value in vars(module).values():
        if isinstance(value, int | float | complex):
            checksum.update(repr(value).encode())
        elif type(value).__module__.startswith("numba.") and value.__module__ != module_name:
            checksum.update(_checksum(value.__module__).encode())
    return checksum.hexdigest()


def read_only(array: Array) -> Array:
    """A contiguous read-only view: a kernel would compile again for each other kind of array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def on_compile(announce: Callable[[], None]) -> None:
    """Call `announce` whenever a kernel has to be compiled, rather than loaded from disk."""

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            announce()

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Listener())
