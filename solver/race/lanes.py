"""Eight floats that compiled code adds and multiplies at once.

numba vectorises only whole loops, and a turn's recurrence is not one. `Lanes` is LLVM's own vector
type, which becomes whatever the processor has: AVX-512, AVX2, SSE or NEON.
"""

import operator
from typing import Any, Final

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from solver.race.arrays import Floats
from solver.race.compiling import primitive

WIDTH: Final = 8


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES: Final = LanesType()
_VECTOR: Final = ir.VectorType(ir.DoubleType(), WIDTH)


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, _VECTOR)


def empty_lanes(count: int) -> Floats:
    """`(count, WIDTH)` zeros, with each row in one line of the processor's cache."""
    room = np.zeros((count + 1) * WIDTH)
    start = -room.ctypes.data // room.itemsize % WIDTH
    return room[start : start + count * WIDTH].reshape(count, WIDTH)


def _address(builder: Any, args: Any) -> Any:
    return builder.bitcast(builder.gep(args[0], [args[1]]), _VECTOR.as_pointer())


@primitive
def load(_: Any, pointer: Any, start: Any) -> Any:
    """Eight floats, from the index `start`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(builder, args), align=8)

    return _LANES(pointer, types.intp), build


@primitive
def store(_: Any, pointer: Any, start: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(builder, args), align=8)

    return types.void(pointer, types.intp, _LANES), build


@primitive
def spread(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _LANES(types.float64), build


@primitive
def lane(_: Any, lanes: Any, index: Any) -> Any:
    """The value in one lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.float64(_LANES, types.intp), build


@primitive
def with_lane(_: Any, lanes: Any, index: Any, value: Any) -> Any:
    """A copy with one lane replaced."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.insert_element(args[0], args[2], args[1])

    return _LANES(_LANES, types.intp, types.float64), build


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def _type(_: Any) -> Any:
        return lambda left, right: _LANES if left == right == _LANES else None

    @lower_builtin(operation, LanesType, LanesType)
    def _build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
