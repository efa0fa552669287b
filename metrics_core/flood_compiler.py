"""How the sweep's loops are compiled: they allocate nothing, check no bounds and release the GIL.

Importing this module imports Numba. Its cache notices a change only in a loop's own file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

Buffer = NDArray[Any]
# Every integer handed to a helper is widened, so that Numba compiles each helper only once.
wide = cast(Callable[[Any], int], np.int64)
Function = TypeVar("Function", bound=Callable[..., Any])
LOOK_AHEAD = 16


def compiled(function: Function) -> Function:
    # Inlined and without reference counts (_nrt), handing tables to a helper costs nothing.
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "forceinline": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return cast(Function, numba.njit(**options)(function))


def read_only(array: Buffer) -> Buffer:
    """A caller's array, flat. Numba would compile a loop again for one that can be written."""
    flat = np.require(array, requirements=["C", "A"]).reshape(-1)
    flat.flags.writeable = False
    return flat


def _prefetch_call(_: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start loading `array[index]`. It never faults, whatever the index."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # For reading, kept close, as data.
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *flags])

    return numba.void(array, index), generate


def _lowest_bit_call(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set; with none, the number of bits."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return bits(bits), generate


def _unsigned_call(_: Any, number: Any) -> Any:
    """Like `wide`, for a place in a table: Numba then drops its test for counting from the end."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        narrow = context.cast(builder, arguments[0], number, numba.uint32)
        return builder.zext(narrow, ir.IntType(64))

    return numba.int64(number), generate


prefetch, lowest_bit = intrinsic(_prefetch_call), intrinsic(_lowest_bit_call)
unsigned = cast(Callable[[Any], int], intrinsic(_unsigned_call))
