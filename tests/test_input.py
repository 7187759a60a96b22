"""What is accepted, and how the rest is refused."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scenarios import assert_same, noisy, small

import rescp


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    "convert",
    [
        list,
        read_only,
        lambda values: values.astype(np.int16),
        lambda values: values.astype(np.float32),
        lambda values: values.astype(">f8"),
        lambda values: values.astype(object),
        lambda values: np.repeat(values, 2)[::2],
        lambda values: values[::-1].copy()[::-1],
        lambda values: np.frombuffer(b"_" + values.tobytes(), offset=1),
        lambda values: pd.Series(values, index=np.arange(len(values))[::-1]),
        lambda values: pd.Series(values, dtype="Int64"),
    ],
)
def test_any_array_of_numbers_gives_the_same_result(convert):
    y, forecast = (np.round(10 * values) for values in noisy(60))
    assert_same(rescp.ACI().run(convert(y), convert(forecast)), rescp.ACI().run(y, forecast))


@pytest.mark.parametrize(
    "y",
    [
        [1, None, 3],
        np.ma.array([1.0, 99.0, 3.0], mask=[0, 1, 0]),
        pd.Series([1, pd.NA, 3], dtype="Float64"),
        pd.Series([1, pd.NA, 3], dtype=object),
    ],
)
def test_every_spelling_of_missing_is_nan(y):
    assert rescp.ACI().fit(y, [0, 0, 0]).stats()["missing"] == 1


@pytest.mark.parametrize("number", [2, True, np.float32(2), np.int8(2), np.array(2.0)])
def test_any_scalar_gives_python_floats(number):
    model = rescp.SplitCP().fit(np.ones(20), np.zeros(20))
    bounds = model.predict(forecast=number)
    assert bounds == (number - 1, number + 1)
    assert [type(bound) for bound in bounds] == [float, float]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.predict(np.inf), "forecast holds inf"),
        (lambda model: model.update(-np.inf), "y holds -inf"),
        (lambda model: model.update(1e300), r"y holds 1e\+300.*within 1e\+100"),
        (lambda model: model.update("1.5"), "y='1.5' is not a number"),
        (lambda model: model.update(1j), "y=1j is not a number"),
        (lambda model: model.update([1.0]), r"y has shape \(1,\); give a single number"),
        (lambda model: model.predict([1, 2]), r"forecast has shape \(2,\)"),
        (lambda model: model.predict(1.0, x=[1]), "takes no covariates"),
        (lambda model: model.predict(1.0, phase=3), "no season"),
        (lambda model: model.run([1, 2, np.inf], [1, 2, 3]), "y holds inf at flat index 2"),
        (lambda model: model.fit([1, 2, 3], [1, np.inf, 3]), "forecast holds inf at flat index 1"),
        (lambda model: model.fit([1, 2, 3], [1, 2]), "forecast has 2 rows and y has 3"),
        (lambda model: model.run([1], [1, 2, 3]), "at most 1 more"),
        (lambda model: model.run([1, 2], 0.0), r"forecast has shape \(\)"),
        (lambda model: model.run([[1], [2]], [1, 2]), r"y has shape \(2, 1\); give shape \(2,\)"),
        (lambda model: model.run([[1], [2, 3]], [1, 2]), "regular array"),
        (lambda model: model.run(pd.date_range("2024", periods=2), [1, 2]), "not a number"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(method, call, message):
    model = small(method).fit(*noisy(60))
    model.predict(1.0)
    before = model.to_bytes()
    with pytest.raises(ValueError, match=message):
        call(model)
    assert model.to_bytes() == before


def test_covariates_are_required_in_full(with_covariates):
    model = with_covariates(n_features=2, horizon=[1, 2, 3])
    with pytest.raises(ValueError, match=r"x is required; give shape \(3, 2\)"):
        model.predict([1, 2, 3])
    with pytest.raises(ValueError, match=r"x has shape \(2,\).*\(horizon, feature\)"):
        model.predict([1, 2, 3], x=[1, 2])
    with pytest.raises(ValueError, match="x holds inf"):
        model.predict([1, 2, 3], x=np.full((3, 2), np.inf))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": [0.9, 0.9]}, "level 0.9 is given twice"),
        ({"level": []}, "level has 0 values"),
        ({"level": "0.9"}, "level='0.9' is not valid"),
        ({"level": np.linspace(0.1, 0.9, 101)}, "level has 101 values; give from 1 to 100"),
        ({"horizon": [2, 2]}, "horizon 2 is given twice"),
        ({"horizon": 0}, "horizon=0 is out of range"),
        ({"horizon": 1.5}, "horizon=1.5 is not valid; give a whole number"),
        ({"horizon": 100_001}, "horizon=100001 .* to 100000"),
        ({"horizon": range(1, 1002)}, "horizon has 1001 values"),
        ({"horizon": range(1, 10**12)}, "horizon has over"),
        ({"horizon": 10**30}, r"horizon=1e\+30 is out of range"),
        ({"side": "top"}, "side='top' is unknown; use one of 'both', 'upper', 'lower'"),
        ({"bounds": (1, 0)}, r"bounds=\(1, 0\) hold no interval"),
        ({"bounds": (np.nan, 0)}, "hold no interval"),
        ({"bounds": 0}, "bounds=0 is not a pair"),
        ({"max_delay": -1}, "max_delay=-1 is out of range"),
        ({"pool": 0}, "pool=0 is out of range"),
        ({"horizon": range(99_000, 100_000), "max_delay": 10**5}, r"would need \d+ MiB.* 4096 MiB"),
    ],
)
def test_bad_options_are_refused(method, options, message):
    with pytest.raises(ValueError, match=message):
        method(**options)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rescp.SplitCP(window=8), "window=8 can never resolve level=0.9, which needs 9"),
        (lambda: rescp.ACI(level=0.999), "needs 999 errors"),
        (lambda: rescp.ResCP(window=18), "needs 19 errors"),
        (lambda: rescp.NexCP(forgetting=0.8), "forgetting=0.8 can never resolve level=0.9"),
        (lambda: rescp.ACI(window=10**6 + 1), "window=1000001 .* to 1000000"),
        (lambda: rescp.ACI(window=-1), "window=-1 is out of range"),
        (lambda: rescp.ACI(gamma=-1), "gamma=-1 is out of range"),
        (lambda: rescp.BCACI(rate=2), "rate=2 is out of range"),
        (lambda: rescp.ResCP(units=4097), "units=4097 .* to 4096"),
        (lambda: rescp.ResCP(n_features=257), "n_features=257 .* to 256"),
        (lambda: rescp.ResCP(temperature=0), "temperature=0 is out of range"),
        (lambda: rescp.ResCP(decay="linear"), "decay='linear' is unknown"),
        (lambda: rescp.ResCP(leak=np.nan), "leak=nan is out of range"),
    ],
)
def test_bad_method_options_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_wrong_arguments_are_type_errors(method):
    with pytest.raises(TypeError, match=r"no option 'alpha'; it takes level"):
        method(alpha=0.1)
    for call in (
        lambda: method().predict(),
        lambda: method().predict(1.0, forecast=1.0),
        lambda: method().predict(1.0, y=1.0),
        lambda: method().update(1.0, 2.0),
    ):
        with pytest.raises(TypeError, match="do not fit"):
            call()
    with pytest.raises(TypeError, match="__init__"):
        method.__new__(method).update(1.0)


def test_the_signature_shows_every_option_with_its_default(method):
    parameters = inspect.signature(method).parameters
    assert {name: one.default for name, one in parameters.items()} == method().options


def test_every_option_of_the_core_has_a_keyword(method):
    inputs_and_limits = {"season", "n_features", "band", "lower_limit", "upper_limit"}
    assert method()._settings().keys() - inputs_and_limits <= method().options.keys()


def test_options_rebuild_the_model(method):
    model = method(level=[0.8], horizon=range(2, 4), side="upper", bounds=(0, None), max_delay=3)
    assert model.replace().to_bytes() == model.to_bytes()
    assert model.replace(level=0.5).options == model.options | {"level": 0.5}
    assert eval(repr(model), vars(rescp)).to_bytes() == model.to_bytes()
