"""How the race's inner loops are compiled, through numba's public interfaces only.

A kernel turns its arrays into plain pointers before it starts. Pointers compile several times
faster than arrays, and have no reference counts for threads to fight over. In return they have no
shape: an index is one number from 0, and nothing checks it.
"""

from typing import Any

from numba import njit, types
from numba.extending import intrinsic, register_jitable

kernel = njit(cache=True, nogil=True, error_model="numpy")
"""Compiles a function that Python calls. Its cache notices edits to its own file only."""
step: Any = register_jitable(forceinline=True, error_model="numpy")
"""Compiles a part of a kernel."""
primitive: Any = intrinsic  # Its type hints count the typing context as an argument.


@primitive
def pointers(_: Any, fields: Any) -> Any:
    """The same named tuple, with each contiguous array replaced by a pointer to its start."""
    from numba.core.cgutils import create_struct_proxy

    arrays = [isinstance(field, types.Array) for field in fields]
    kinds = [
        types.CPointer(f.dtype) if array else f for f, array in zip(fields, arrays, strict=True)
    ]
    result = types.NamedTuple(kinds, fields.instance_class)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [builder.extract_value(args[0], index) for index in range(len(fields))]
        for index, field in enumerate(fields):
            if arrays[index]:
                values[index] = create_struct_proxy(field)(context, builder, values[index]).data
        return context.make_tuple(builder, result, values)

    return result(fields), build


@primitive
def tail(_: Any, pointer: Any, start: Any) -> Any:
    """What `array[start:]` is to an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.gep(args[0], [args[1]])

    return pointer(pointer, types.intp), build
