"""Four floats that compiled code adds and multiplies at once.

numba vectorises only whole loops, and a turn's recurrence is not one. `Lanes` is LLVM's own vector
type, which becomes whatever the processor has: AVX, SSE or NEON.
"""

import operator
from typing import Any, Final

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from solver.race.arrays import Floats, Ints
from solver.race.compiling import primitive

WIDTH: Final = 4
GROUP: Final = 5
"""The terms that `weighted_sum` takes at a time: as many as the usual die has scoring faces."""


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


def _address(builder: Any, pointer: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [start]), _VECTOR.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


@primitive
def load(_: Any, pointer: Any, start: Any) -> Any:
    """Four floats, from the index `start`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(builder, *args), align=8)

    return _LANES(pointer, types.intp), build


@primitive
def store(_: Any, pointer: Any, start: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(builder, *args[:2]), align=8)

    return types.void(pointer, types.intp, _LANES), build


@primitive
def spread(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(builder, args[0])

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


@primitive
def weighted_sum(_: Any, lanes: Any, pointer: Any, starts: Any, weights: Any, first: Any) -> Any:
    """`lanes`, plus `weights[i] * load(pointer, starts[i])` for GROUP values of i from `first`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = args[0]
        for term in range(GROUP):
            i = builder.add(args[4], args[4].type(term))
            start, weight = (builder.load(builder.gep(each, [i])) for each in args[2:4])
            lanes = builder.load(_address(builder, args[1], start), align=8)
            total = builder.fadd(total, builder.fmul(_spread(builder, weight), lanes))
        return total

    return _LANES(_LANES, pointer, starts, weights, types.intp), build


def in_groups(starts: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Fills up the first group for `weighted_sum` with terms of no weight."""
    pad = -len(starts) % GROUP
    return np.append([starts[0]] * pad, starts).astype(np.int64), np.append([0.0] * pad, weights)


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def _type(_: Any) -> Any:
        return lambda left, right: _LANES if left == right == _LANES else None

    @lower_builtin(operation, LanesType, LanesType)
    def _build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
