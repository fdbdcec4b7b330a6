"""Eight floats that compiled code adds and multiplies at once.

numba vectorises only whole loops, and a turn's recurrence is not one. `Lanes` is LLVM's own vector
type, which becomes whatever the processor has: AVX-512, AVX2, SSE or NEON.
"""

import operator
from typing import Any, Final

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH: Final = 8

# Kernels allocate nothing, so they can do without reference counts, which threads would fight over.
_OPTIONS: Final[dict[str, Any]] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER: Final[dict[str, Any]] = {"forceinline": True, "no_cpython_wrapper": True}
kernel = njit(cache=True, nogil=True, **_OPTIONS)
"""Compiles a function that Python calls. Its cache notices edits to its own file only."""
step = njit(**_OPTIONS, **_INNER)
"""Compiles a part of a kernel."""
_primitive: Any = intrinsic  # Its type hints count the typing context as an argument.


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES: Final = LanesType()
_VECTOR: Final = ir.VectorType(ir.DoubleType(), WIDTH)


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), _VECTOR.as_pointer())


@_primitive
def load(_: Any, array: Any, start: Any) -> Any:
    """Eight floats of a contiguous array, from the flat index `start`. Bounds are not checked."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _LANES(array, types.intp), build


@_primitive
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, _LANES), build


@_primitive
def spread(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _LANES(types.float64), build


@_primitive
def lane(_: Any, lanes: Any, index: Any) -> Any:
    """The value in one lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.float64(_LANES, types.intp), build


@_primitive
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
