"""How the race's inner loops are compiled, through numba's public interfaces only.

A kernel takes named tuples of arrays, and sees each array as a plain pointer. Pointers compile
several times faster than arrays, and have no reference counts for threads to fight over. In return
they have no shape: an index is one number from 0, and nothing checks it.
"""

import gc
from collections.abc import Callable
from functools import cache
from typing import Any, ParamSpec, TypeVar, get_args, get_type_hints

import numpy as np
from numba import from_dtype, njit, types
from numba.extending import intrinsic, overload, register_jitable

from solver.race.arrays import pointers

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

step: Any = register_jitable(forceinline=True, error_model="numpy")
"""Compiles a part of a kernel."""
primitive: Any = intrinsic  # Its type hints count the typing context as an argument.


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compiles a function that Python calls. Its cache notices edits to its own file only.

    The function must pass each named tuple through `pointers` before it uses it.
    """
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy")(function)

    def call(*arguments: Any) -> Any:
        plain = [_addresses(each) if isinstance(each, tuple) else each for each in arguments]
        if compiled.signatures or not gc.isenabled():
            return compiled(*plain)
        gc.disable()  # Otherwise a tenth of the compilation goes on looking for garbage.
        try:
            return compiled(*plain)
        finally:
            gc.enable()

    return call  # type: ignore[return-value]


@cache
def _dtypes(kind: type) -> list[Any]:
    """For each field of a named tuple, what its array holds, or None if it is no array."""
    hints = map(get_args, get_type_hints(kind).values())
    return [np.dtype(get_args(hint[-1])[0]) if hint else None for hint in hints]


def _addresses(fields: Any) -> Any:
    values = list(fields)
    for index, dtype in enumerate(_dtypes(type(fields))):
        if dtype is not None:
            if values[index].dtype != dtype or not values[index].flags.c_contiguous:
                raise TypeError(f"{fields._fields[index]} must be a contiguous array of {dtype}.")
            values[index] = values[index].ctypes.data
    return fields._make(values)


def _keep_small(builder: Any) -> None:
    """Our loops are short, so unrolling them only lengthens the compilation."""
    builder.function.attributes.add("optsize")


@primitive
def _as_pointers(_: Any, fields: Any) -> Any:
    """A kernel's named tuple, with a pointer in the place of each array's address."""
    dtypes = _dtypes(fields.instance_class)
    kinds = [
        field if dtype is None else types.CPointer(from_dtype(dtype))
        for field, dtype in zip(fields, dtypes, strict=True)
    ]
    result = types.NamedTuple(kinds, fields.instance_class)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _keep_small(builder)
        values = [builder.extract_value(args[0], index) for index in range(len(kinds))]
        for index, dtype in enumerate(dtypes):
            if dtype is not None:
                values[index] = builder.inttoptr(
                    values[index], context.get_value_type(kinds[index])
                )
        return context.make_tuple(builder, result, values)

    return result(fields), build


@overload(pointers)
def _pointers(fields):  # type: ignore[no-untyped-def]  # numba wants the same signature twice.
    return lambda fields: _as_pointers(fields)


@primitive
def tail(_: Any, pointer: Any, start: Any) -> Any:
    """What `array[start:]` is to an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _keep_small(builder)
        return builder.gep(args[0], [args[1]])

    return pointer(pointer, types.intp), build
