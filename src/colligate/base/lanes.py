"""A run of 32 floats as one value in a kernel, so that a sum stays in the processor's vector registers.

numba vectorises a loop over an array, but writes each partial sum back to memory. LLVM splits this type
into whatever vectors the machine has. Arrays are contiguous float32, and are indexed as if they were flat.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

LANES = 32
SUMS = 4 if binding.get_host_cpu_features().get("avx512f") else 2
"""How many such values must be summed side by side to keep the processor busy. More would not fit."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FAST = ("reassoc", "contract")
_Typed = tuple[Any, Callable[..., Any]]


class _Lanes(types.Type):
    pass


_lanes = _Lanes(f"float32x{LANES}")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


@intrinsic
def load(_: Any, array: Any, at: Any) -> _Typed:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.bitcast(_address(context, builder, signature, arguments), _VECTOR.as_pointer())
        return builder.load(pointer, align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, at: Any, value: Any) -> _Typed:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(_address(context, builder, signature, arguments), _VECTOR.as_pointer())
        builder.store(arguments[2], pointer, align=4)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def fill(_: Any, value: Any) -> _Typed:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), emit


@intrinsic
def times(_: Any, one: Any, other: Any) -> _Typed:
    return _lanes(_lanes, _lanes), lambda _, builder, __, values: builder.fmul(*values, flags=_FAST)


@intrinsic
def plus(_: Any, one: Any, other: Any) -> _Typed:
    return _lanes(_lanes, _lanes), lambda _, builder, __, values: builder.fadd(*values, flags=_FAST)


@intrinsic
def total(_: Any, value: Any) -> _Typed:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        reduce = get_or_insert_function(builder.module, shape, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(reduce, [ir.FloatType()(0), arguments[0]], fastmath=_FAST)

    return types.float32(_lanes), emit
