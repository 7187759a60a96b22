"""Models made in Python, ticked by compiled code."""

import gc
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from scenarios import assert_same, noisy, small

import rescp

numba = pytest.importorskip("numba")


def loop(model, y, forecast):
    """It has late actuals and a split."""
    lower, upper = np.empty(len(y)), np.empty(len(y))
    for t in range(len(y)):
        if t == 200:
            model.rescale(1 / 7)
        unit = 1 if t < 200 else 1 / 7
        lower[t], upper[t] = model.predict(unit * forecast[t])
        model.update(np.nan if t % 9 == 0 else unit * y[t])
        if t % 9 == 1:
            model.backfill(model.time - 2, unit * y[t - 1])
    return lower, upper


compiled_loop = numba.njit(loop, nogil=True)


def test_a_compiled_loop_gives_pythons_bounds_and_model(method):
    compiled, plain = small(method, max_delay=2), small(method, max_delay=2)
    assert_same(compiled_loop(compiled, *noisy(300)), loop(plain, *noisy(300)))
    assert compiled.to_bytes() == plain.to_bytes()


def test_axes_covariates_and_phases_are_as_in_python():
    def tick(model, forecast, x, phase):
        return model.predict(forecast, x, phase=phase)

    options = {"horizon": (1, 3), "level": (0.5, 0.8, 0.9), "n_features": 2, "season": 5}
    rng = np.random.default_rng(0)
    history = rng.normal(size=99), rng.normal(size=(99, 2)), rng.normal(size=(99, 2, 2))
    compiled, plain = (rescp.AutoResCP(**options).fit(*history) for _ in range(2))
    inputs = np.array([1, 2]), rng.normal(size=(2, 2)).T, np.array([4, 1])
    compiled_tick = numba.njit(tick)
    assert_same(compiled_tick(compiled, *inputs), tick(plain, *inputs))
    with pytest.raises(ValueError, match=r"x has shape \(3, 2\); give shape \(2, 2\)"):
        compiled_tick(compiled, inputs[0], np.ones((2, 3)).T, inputs[2])
    assert compiled.to_bytes() == plain.to_bytes()


def test_a_refusal_is_raised_with_its_message():
    with pytest.raises(ValueError, match="step 0 is too old: it is 2 steps late and max_delay=0"):
        compiled_loop(rescp.ACI(), *noisy(5))
    model = rescp.ACI()
    with pytest.raises(ValueError, match="forecast holds inf"):
        compiled_loop(model, np.ones(1), np.full(1, np.inf))
    assert model.to_bytes() == rescp.ACI().to_bytes()


def test_a_global_model_and_a_band_are_refused():
    model = rescp.ACI()
    with pytest.raises(numba.TypingError, match="give it as an argument"):
        numba.njit(lambda: model.time)()
    with pytest.raises(TypeError, match="band=True cannot tick"):
        compiled_loop(rescp.AutoResCP(band=True), *noisy(5))


def test_compiled_code_keeps_a_model_alive_and_then_lets_it_go():
    model = rescp.ACI()
    watch = weakref.ref(model)
    held = numba.typed.List([model])
    del model
    gc.collect()
    assert held[0] is watch()
    del held
    gc.collect()
    assert watch() is None


def test_threads_without_the_gil_take_turns():
    @numba.njit(nogil=True)
    def feed(model, y):
        for value in y:
            model.update(value)

    model, y = rescp.ACI(), noisy(50_000)[0]
    threads = [threading.Thread(target=feed, args=(model, y)) for _ in range(3)]
    feed(model, y)
    for thread in threads:
        thread.start()
    model.run(y, y)
    for thread in threads:
        thread.join()
    assert model.time == 5 * len(y)


def test_cached_code_works_in_another_process(tmp_path):
    script = tmp_path / "cached.py"
    script.write_text(
        "import numba, rescp\n"
        "@numba.njit(cache=True)\n"
        "def tick(model): model.update(1.0)\n"
        "model = rescp.ACI()\n"
        "tick(model)\n"
        "print(model.time, len(tick.stats.cache_hits))\n"
    )
    printed = [subprocess.check_output([sys.executable, script]).split() for _ in range(2)]
    assert printed == [[b"1", b"0"], [b"1", b"1"]]
