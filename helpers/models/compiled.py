"""Inner loops that NumPy cannot express, compiled by Numba on first use."""

from typing import Any

from numba import njit


def compiled(function: Any) -> Any:
    """The machine code is kept beside Python's own bytecode, and lets other threads run.

    Sums may be taken in any order, which lets them use the processor's vector instructions.
    """
    return njit(function, cache=True, nogil=True, fastmath={"reassoc"}, error_model="numpy")
