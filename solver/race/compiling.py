"""How the race's inner loops are compiled, through numba's public interfaces only.

Compiled code is given named tuples of whole numbers and arrays, and sees each array as a plain
pointer. Pointers compile several times faster than arrays, and have no reference counts for threads
to fight over. In return they have no shape: an index is one number from 0, and nothing checks it.

What differs by method is a `Routine`, which a kernel calls without knowing which it is. So a kernel
is compiled once for all methods, and a method only when it is first used.

numba's cache notices edits to a function's own file only. Keep a named tuple in the file of the
functions that unpack it.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, get_type_hints

import numpy as np
from llvmlite import ir
from numba import cfunc, from_dtype, njit, types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

_ARRAYS: dict[Any, Any] = {
    NDArray[np.float64]: np.dtype(np.float64),
    NDArray[np.float32]: np.dtype(np.float32),
    NDArray[np.int64]: np.dtype(np.int64),
}
"""What each kind of array holds. The inside of a hint differs between versions of numpy."""

step: Any = register_jitable(forceinline=True, error_model="numpy")
"""Compiles a part of a kernel or of a routine."""
primitive: Any = intrinsic  # Its type hints count the typing context as an argument.


class Packed:
    """A named tuple as a row of numbers and addresses, which compiled code can `unpack`."""

    def __init__(self, fields: Any, code: int = 0) -> None:
        self.fields = fields  # An address is good only while its array lives.
        values = map(_word, fields, _dtypes(fields.__class__))
        self.words = np.array([code, *values], np.int64)
        self.address: int = self.words.ctypes.data


class Routine(Packed):
    """A compiled function with the named tuple that is its first argument. See `call`."""

    def __init__(self, function: Callable[..., float], fields: Any) -> None:
        super().__init__(fields, _compiled_routine(function).address)


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It must `unpack` each named tuple that it is given."""
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy")(function)

    def run(*arguments: Any) -> Any:
        packed = [Packed(each) if isinstance(each, tuple) else each for each in arguments]
        plain = [each.address if isinstance(each, Packed) else each for each in packed]
        if compiled.signatures:
            return compiled(*plain)
        with _no_collection():
            return compiled(*plain)

    return run  # type: ignore[return-value]


@cache
def _compiled_routine(function: Callable[..., float]) -> Any:
    *arguments, _ = get_type_hints(function).values()
    signature = types.float64(*map(_numba_type, arguments))
    with _no_collection():
        return cfunc(signature, cache=True, error_model="numpy")(function)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Otherwise a tenth of a compilation goes on looking for garbage."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@cache
def _dtypes(kind: type) -> list[Any]:
    return list(map(_ARRAYS.get, get_type_hints(kind).values()))


def _numba_type(hint: Any) -> Any:
    if (dtype := _ARRAYS.get(hint)) is not None:
        return types.CPointer(from_dtype(dtype))
    return types.float64 if hint is float else types.int64


def _word(value: Any, dtype: Any) -> int:
    if dtype is None:
        return value.address if isinstance(value, Packed) else int(value)
    if value.dtype != dtype or not value.flags.c_contiguous:
        raise TypeError(f"Compiled code needs a contiguous array of {dtype}.")
    return int(value.ctypes.data)


def _read_word(builder: Any, address: Any, index: int, kind: Any) -> Any:
    words = builder.inttoptr(address, ir.IntType(64).as_pointer())
    word = builder.load(builder.gep(words, [ir.IntType(64)(index)]))
    return word if kind == word.type else builder.inttoptr(word, kind)


def _keep_small(builder: Any) -> None:
    """Our loops are short, so unrolling them only lengthens the compilation."""
    builder.function.attributes.add("optsize")


@primitive
def unpack(_: Any, address: Any, kind: Any) -> Any:
    """The named tuple of this class that was packed here."""
    fields = list(map(_numba_type, get_type_hints(kind.instance_class).values()))
    result = types.BaseTuple.from_types(fields, kind.instance_class)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _keep_small(builder)
        kinds = enumerate(map(context.get_value_type, fields), 1)
        return context.make_tuple(
            builder, result, [_read_word(builder, args[0], *k) for k in kinds]
        )

    return result(types.int64, kind), build


@primitive
def call(_: Any, routine: Any, rest: Any) -> Any:
    """Calls a `Routine` with its named tuple, and then the tuple `rest`, whose types must fit."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [args[0], *(builder.extract_value(args[1], i) for i in range(len(rest)))]
        kind = ir.FunctionType(ir.DoubleType(), [value.type for value in values])
        code = _read_word(builder, args[0], 0, kind.as_pointer())
        return builder.call(code, values)

    return types.float64(types.int64, rest), build


@primitive
def tail(_: Any, pointer: Any, start: Any) -> Any:
    """What `array[start:]` is to an array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _keep_small(builder)
        return builder.gep(args[0], [args[1]])

    return pointer(pointer, types.intp), build
