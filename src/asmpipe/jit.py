"""The one way that hot loops are compiled."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event, runtime

from asmpipe.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])

PRECOMPILED = Path(__file__).with_name("compiled")  # filled when the package is built


def kernel(function: Function) -> Function:
    """Compile `function` on first use, keep the machine code on disk, and release the GIL.

    A kernel may use the kernels and constants that its file imports by name. Sums may be
    reordered so that they vectorise, but NaN and infinity keep their meaning.
    """
    compile_ = numba.njit(
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz", "arcp"},
        # Otherwise fresh and cached machine code can sum in different orders.
        forceinline=True,
    )
    compiled: Any = compile_(function)
    compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


class _KernelCache(caching.FunctionCache):
    """All that asmpipe needs of numba beyond its documented interface."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba's own stamp is the time of one file, so it would miss an edit to an imported kernel.
        names = self._impl.filename_base, _checksum(function.__module__)
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, *names)
        self._precompiled = caching.IndexDataCacheFile(PRECOMPILED, *names)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler, which machine code does not need."""
        runtime.rtsys.initialize(target_context)
        key = self._index_key(sig, target_context.codegen())
        stored = self._precompiled.load(key) or self._cache_file.load(key)
        return stored and self._impl.rebuild(target_context, stored)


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
