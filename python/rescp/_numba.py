"""Lets a Numba function tick a model that it was given, with no interpreter.

Numba loads this through `Model._numba_type_`. The compiled code calls the extension module's C API
by name, so it can be cached.
"""

# Numba's extension API has no types.
# mypy: disable-error-code="untyped-decorator, misc"

from __future__ import annotations

import math
from typing import Any

import numpy as np
from llvmlite import binding
from numba import carray, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant
from numba.extending import (
    NativeValue,
    box,
    intrinsic,
    make_attribute_wrapper,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_jitable,
    register_model,
    unbox,
)

from rescp import _core


class ModelType(types.Type):
    """A model, with the axes that its forecasts and bounds have, and its count of covariates."""

    def __init__(self, horizons: tuple[int, ...], levels: tuple[int, ...], features: int) -> None:
        self.horizons, self.levels, self.features = horizons, levels, features
        super().__init__(f"rescp.Model(horizons={horizons}, levels={levels}, features={features})")


def type_of(model: _core.Model) -> ModelType:
    settings = model._settings()
    if settings["band"]:
        raise TypeError(
            "a model with band=True cannot tick in Numba; use its run, or drop the band"
        )
    horizons, levels = np.shape(settings["horizon"]), np.shape(settings["level"])
    return ModelType(horizons, levels, settings["n_features"])


@register_model(ModelType)
class NativeModel(models.StructModel):
    """`owner` holds a reference to `wrapper`, the Python model, which holds the `handle`."""

    def __init__(self, manager: Any, kind: ModelType) -> None:
        members = [
            ("owner", types.MemInfoPointer(types.voidptr)),
            ("wrapper", types.voidptr),
            ("handle", types.voidptr),
        ]
        super().__init__(manager, kind, members)


make_attribute_wrapper(ModelType, "handle", "_handle")


def handle_address(model: _core.Model) -> int:
    """Unlike the function that it calls, this can be pickled into compiled code."""
    return _core.handle_address(model)


@unbox(ModelType)
def _unbox(kind: ModelType, wrapper: Any, c: Any) -> NativeValue:
    native = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    function = c.pyapi.unserialize(c.pyapi.serialize_object(handle_address))
    address = c.pyapi.call_function_objargs(function, [wrapper])
    c.pyapi.decref(function)
    with c.pyapi.if_object_ok(address):
        native.handle = c.pyapi.long_as_voidptr(address)
        native.wrapper = c.builder.bitcast(wrapper, cgutils.voidptr_t)
        native.owner = c.pyapi.nrt_meminfo_new_from_pyobject(native.handle, wrapper)
        c.pyapi.decref(address)
    return NativeValue(native._getvalue(), is_error=c.pyapi.c_api_error())


@box(ModelType)
def _box(kind: ModelType, value: Any, c: Any) -> Any:
    native = cgutils.create_struct_proxy(kind)(c.context, c.builder, value=value)
    wrapper = c.builder.bitcast(native.wrapper, c.pyapi.pyobj)
    c.pyapi.incref(wrapper)
    c.context.nrt.decref(c.builder, kind, value)
    return wrapper


@lower_constant(ModelType)
def _refuse_global(*_: Any) -> None:
    raise TypingError("Numba freezes globals, and a model changes; give it as an argument")


def _external(name: str, result: Any, *arguments: Any) -> Any:
    """A function of cpp/bindings/compiled.cpp."""
    symbol = f"rescp_compiled_{name}"
    binding.add_symbol(symbol, _core.compiled_functions()[name])
    return types.ExternalFunction(symbol, result(*arguments))


_status, _handle, _number, _count = types.int32, types.voidptr, types.float64, types.uintp
_numbers, _integers = types.CPointer(types.float64), types.CPointer(types.int64)
_forecasts = _numbers, _count, _numbers, _count, _integers, _count
_c_predict = _external("predict", _status, _handle, *_forecasts, _numbers, _numbers, _count)
_c_predict_one = _external("predict_one", _status, _handle, _number, _numbers, _numbers)
_c_update = _external("update", _status, _handle, _number)
_c_backfill = _external("backfill", _status, _handle, types.int64, _number)
_c_rescale = _external("rescale", _status, _handle, _number, _number)
_c_time = _external("time", types.int64, _handle)
_c_last_error = _external("last_error", types.CPointer(types.uint8))


# Compiled code is slow to build with text in it, so these two leave the wording to Python.
class _Refusal(ValueError):
    def __new__(cls, message: Any) -> Any:
        return ValueError(bytes(message).decode())


class _WrongShape(ValueError):
    def __new__(cls, name: str, shape: tuple[int, ...], wanted: tuple[int, ...]) -> Any:
        return ValueError(f"{name} has shape {shape}; give shape {wanted}")


@register_jitable
def _raise_last_error() -> None:
    message = _c_last_error()
    size = 0
    while message[size] != 0:
        size += 1
    raise _Refusal(carray(message, size).copy())


@register_jitable
def _check(status: int) -> None:
    if status != 0:
        _raise_last_error()


@intrinsic
def _room_for_a_number(_context: Any) -> Any:
    """A pointer into the calling function's stack."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(_number))

    return _numbers(), generate


def _flat(value: Any, shape: tuple[int, ...], dtype: Any, name: str) -> Any:
    """An argument of this shape as a contiguous array, which is empty for None."""
    raise NotImplementedError("only compiled code calls this")


@overload(_flat)
def _compile_flat(value: Any, shape: Any, dtype: Any, name: Any) -> Any:
    def empty(value: Any, shape: Any, dtype: Any, name: Any) -> Any:
        return np.empty(0, dtype)

    def flat(value: Any, shape: Any, dtype: Any, name: Any) -> Any:
        array = np.asarray(value)
        if array.shape != shape:
            raise _WrongShape(name, array.shape, shape)
        return array.ravel().astype(dtype)

    return empty if _is_left_out(value) else flat


def _is_left_out(argument: Any) -> bool:
    return argument is None or isinstance(argument, types.Omitted | types.NoneType)


def _require_integers(name: str, argument: Any) -> None:
    if not isinstance(getattr(argument, "dtype", argument), types.Integer):
        raise TypingError(f"{name} has the type {argument}; give whole numbers")


@overload_method(ModelType, "predict")
def _predict(model: Any, forecast: Any, x: Any = None, phase: Any = None) -> Any:
    forecast_shape, bounds_shape = model.horizons, model.horizons + model.levels
    x_shape = (*forecast_shape, model.features)
    if not _is_left_out(phase):
        _require_integers("phase", phase)

    def one(model: Any, forecast: Any, x: Any = None, phase: Any = None) -> Any:
        lower, upper = _room_for_a_number(), _room_for_a_number()
        _check(_c_predict_one(model._handle, forecast, lower, upper))
        return lower[0], upper[0]

    is_plain = _is_left_out(x) and _is_left_out(phase) and isinstance(forecast, types.Number)
    if is_plain and not bounds_shape:
        return one
    count, has_axes = math.prod(bounds_shape), bool(bounds_shape)

    def many(model: Any, forecast: Any, x: Any = None, phase: Any = None) -> Any:
        values = _flat(forecast, forecast_shape, np.float64, "forecast")
        covariates = _flat(x, x_shape, np.float64, "x")
        phases = _flat(phase, forecast_shape, np.int64, "phase")
        lower, upper = np.empty(count), np.empty(count)
        status = _c_predict(
            model._handle,
            values.ctypes, values.size,
            covariates.ctypes, covariates.size,
            phases.ctypes, phases.size,
            lower.ctypes, upper.ctypes, count,
        )  # fmt: skip
        _check(status)
        if has_axes:
            return lower.reshape(bounds_shape), upper.reshape(bounds_shape)
        return lower[0], upper[0]

    return many


@overload_method(ModelType, "update")
def _update(model: Any, y: Any) -> Any:
    def update(model: Any, y: Any) -> None:
        _check(_c_update(model._handle, y))

    return update


@overload_method(ModelType, "backfill")
def _backfill(model: Any, step: Any, y: Any) -> Any:
    _require_integers("step", step)

    def backfill(model: Any, step: Any, y: Any) -> None:
        _check(_c_backfill(model._handle, step, y))

    return backfill


@overload_method(ModelType, "rescale")
def _rescale(model: Any, factor: Any, tick: Any = None) -> Any:
    def rescale(model: Any, factor: Any, tick: Any = None) -> None:
        _check(_c_rescale(model._handle, factor, 0.0 if tick is None else tick))

    return rescale


@overload_attribute(ModelType, "time")
def _time(model: Any) -> Any:
    def time(model: Any) -> Any:
        return _c_time(model._handle)

    return time
