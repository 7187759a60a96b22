"""What is particular to ResCP."""

import numpy as np
import pytest
from scenarios import noisy

import rescp


@pytest.mark.parametrize(
    "wiring",
    [{}, {"spectral_radius": 2.2, "leak": 0.65, "input_scaling": 0.75}],
    ids=["default", "chaotic"],
)
def test_stored_states_agree_with_exact_similarity_weights(wiring):
    y, forecast = noisy(1500)
    errors = y - forecast
    scaler, inputs = rescp.reference.parts.Standardiser(), []
    for error in errors:
        scaler.learn(error)
        inputs.append(scaler.standardised(error))
    states = rescp.Reservoir(**wiring).run(inputs)
    exact = rescp.similarity_weights(states[-1], states[-1001:-1])

    why = rescp.ResCP(window=1000, **wiring).fit(y, forecast).explain(top=1000)
    weights = why.weights[np.argsort(why.steps)]
    assert sorted(why.steps) == list(range(500, 1500))
    assert np.abs(weights - exact).sum() / 2 < 0.03
    assert why.effective_sample_size == pytest.approx(1 / np.sum(exact**2), rel=0.1)


def test_explain_finds_the_same_place_in_a_cycle():
    errors = np.sin(2 * np.pi * np.arange(1003) / 10)
    model = rescp.ResCP(spectral_radius=0.9).fit(errors, np.zeros(1003))
    before = model.to_bytes()
    why = model.explain(top=5)
    assert list(why.steps % 10) == [3] * 5
    assert list(why.weights) == sorted(why.weights, reverse=True)
    assert (why.bias, why.scale) == (None, None)
    assert model.to_bytes() == before


def test_explain_on_a_new_model_is_empty():
    why = rescp.ResCP(horizon=[3, 5]).explain(horizon=5)
    assert (len(why.steps), why.effective_sample_size) == (0, 0)
    with pytest.raises(ValueError, match="horizon=4 is not one of"):
        rescp.ResCP(horizon=[3, 5]).explain(horizon=4)


def test_a_covariate_that_drives_the_scale_tightens_intervals():
    rng = np.random.default_rng(0)
    stormy = rng.random(3000) < 0.3
    y, zeros = np.where(stormy, 5, 1) * rng.standard_normal(3000), np.zeros(3000)
    blind = np.array(rescp.ResCP(units=64).run(y, zeros))
    told = np.array(rescp.ResCP(units=64, n_features=1).run(y, zeros, x=1e6 * stormy[:, None]))
    assert rescp.winkler(y[500:], *told[:, 500:]) < 0.85 * rescp.winkler(y[500:], *blind[:, 500:])


def test_a_long_outage_evicts_nothing():
    y, forecast = noisy(1000)
    y[200:] = np.nan
    paused = rescp.ResCP(units=32, window=100).fit(y, forecast)
    unpaused = rescp.ResCP(units=32, window=100).fit(y[:200], forecast[:200])
    assert paused.predict(1.0) == unpaused.predict(1.0)
