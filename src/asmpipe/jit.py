"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from asmpipe.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first use, keep the machine code on disk, and release the GIL.

    A kernel may call only kernels, and read only constants, of its own file: numba's disk cache
    does not notice an edit to any other. Sums may be reordered so that they vectorise, but NaN
    and infinity keep their meaning.
    """
    compile_ = numba.njit(
        cache=True,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz", "arcp"},
        # Otherwise fresh and cached machine code can sum in different orders.
        forceinline=True,
    )
    return cast(Function, compile_(function))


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
