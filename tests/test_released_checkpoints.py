"""Checkpoints from every release must load whole, and go on at least as well as they did then.

Run this file to add the fixtures of a new format version. It never rewrites one.
"""

import json
import struct
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rescp

FIXTURES = Path(__file__).parent / "fixtures"
STEPS = 3000
LATE_BY = (2, 5)  # actuals this many steps before the save are still to come
EARLY_ROWS = 300  # too few for a model that had lost what it learned to catch up
WORSE_BY_AT_MOST = 1.03


def erratic(step):
    """Closed-form, because NumPy may change its random streams."""
    y = (step * step * 7919 % 1009 / 1009 - 0.5) * (1 + step // 50 % 3)
    forecast = np.stack([step % 7 / 50, step % 5 / 50], axis=-1)
    return y, forecast, forecast[..., None] + (step // 50 % 3)[..., None, None]


def learnable(step):
    """The same, with a bias by phase and by covariate, and actuals that rest on zero."""
    noise, forecast, x = erratic(step)
    y = 2 + noise + 3 * np.sin(step * np.pi / 3 + 1) + x[..., 0, 0]
    return np.maximum(y, 0), 2 + forecast, x


def plain(method):
    own = {"units": 16, "window": 128, "season": 6, "n_features": 1}
    return method(**COMMON, **{name: own[name] for name in own.keys() & method().options.keys()})


def auto(**options):
    return rescp.AutoResCP(**{"level": [0.5, 0.9], "window": 256, "season": 6} | options)


def shared_model():
    return auto(horizon=[1, 3], max_delay=2)


def asked_for_distribution(model):
    for y in learnable(np.arange(120))[0]:
        model.predict_distribution([2.0, 2.0])
        model.update(y)
    return model


def rescaled(model):
    model.fit(*(8 * values for values in learnable(np.arange(120))[:2])).rescale(1 / 8)
    return model


COMMON = {"level": [0.5, 0.9], "horizon": [1, 3], "max_delay": 2, "bounds": (-2, None)}
LATE = {"horizon": [1, 4], "max_delay": 6, "n_features": 1}
# By name: what makes the model or panel, its data, and the time at which it was saved.
CASES = {name: (partial(plain, method), erratic, 300) for name, method in rescp.METHODS.items()} | {
    "Panel": (lambda: rescp.Panel(rescp.BCACI(window=64, **COMMON), ["north", 7]), erratic, 300),
    "pooled": (lambda: auto(horizon=[5, 8], pool=4), learnable, 1500),
    "one_side": (lambda: auto(horizon=[1, 6], side="upper", bounds=(0, 8)), learnable, 1500),
    "late_actuals": (lambda: auto(**LATE), learnable, 1500),
    "late_actuals_ResCQR": (lambda: rescp.ResCQR(level=[0.9], season=6, **LATE), learnable, 1500),
    "shared_states": (
        lambda: rescp.ResCP(level=[0.9], horizon=[1, 4], max_delay=6, units=40, window=200),
        learnable,
        1500,
    ),
    "auto_panel": (lambda: rescp.Panel(auto(horizon=[2, 3], pool=2), ["a", 7]), learnable, 1500),
    "teams": (lambda: auto(horizon=range(1, 9), max_delay=6), learnable, 1500),
    "shared_panel": (lambda: rescp.Panel(shared_model(), range(12), share=True), learnable, 300),
    "distributions": (lambda: asked_for_distribution(auto(horizon=[1, 3])), learnable, 1500),
    "rescaled": (lambda: rescaled(auto(horizon=[1, 3])), learnable, 1500),
}


def options_of(model):
    if not isinstance(model, rescp.Panel):
        return model.options
    return (shared_model() if model.share else model[model.ids[0]]).options


def rows(model, data, start, stop, extra=0):
    series = (len(model),) if isinstance(model, rescp.Panel) else ()
    y, forecast, x = data(np.arange(STEPS * np.prod(series, dtype=int)).reshape(STEPS, *series))
    forecast = np.tile(forecast, len(options_of(model)["horizon"]) // 2)
    inputs = {"forecast": forecast} | ({"x": x} if options_of(model).get("n_features") else {})
    return y[start:stop], {name: values[start : stop + extra] for name, values in inputs.items()}


def late_steps(model, time):
    return [time - late for late in LATE_BY if late <= options_of(model)["max_delay"]]


def go_on(model, data):
    """What a model tells of itself, and then how it does."""
    record, options = {"time": model.time} | model.stats(), options_of(model)
    for step in late_steps(model, model.time):
        model.backfill(step, rows(model, data, step, STEPS)[0][0])
    y, inputs = rows(model, data, model.time, STEPS)
    bounds = np.array(model.run(y, **inputs))
    record["pending"] = bounds[:, : options["horizon"][-1] - 1, ..., -1, :]
    for name, stop in ("winkler", None), ("early_winkler", EARLY_ROWS):
        scored = y[:stop], *bounds[:, :stop]
        record[name] = rescp.winkler(*scored, options["level"], side=options["side"]).mean()
    return {name: np.array(value).tolist() for name, value in record.items()}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.rescp")), ids=lambda path: path.stem)
def test_a_released_checkpoint_loads_and_goes_on(path):
    make, data, _ = CASES[path.stem.rpartition("-")[0]]
    model = rescp.load(path)
    assert type(model) is type(make())
    now = go_on(model, data)
    for name, then in json.loads(path.with_suffix(".json").read_text()).items():
        if name.endswith("winkler"):
            assert now[name] <= WORSE_BY_AT_MOST * then, name
        else:
            assert_array_equal(now[name], then, err_msg=name)


def write_fixtures():
    for name, (make, data, time) in CASES.items():
        model = make()
        (version,) = struct.unpack_from("<I", model.to_bytes(), 8)
        if not (path := FIXTURES / f"{name}-{version}.rescp").exists():
            y, inputs = rows(
                model, data, model.time, time, extra=options_of(model)["horizon"][-1] - 1
            )
            y[[step - model.time for step in late_steps(model, time)]] = np.nan
            model.run(y, **inputs)
            model.save(path)
            path.with_suffix(".json").write_text(json.dumps(go_on(model, data)) + "\n")


if __name__ == "__main__":
    write_fixtures()
