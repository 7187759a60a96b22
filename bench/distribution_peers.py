"""Other libraries' distributions of a forecast's error, each from what was known at its issue."""

import warnings

import numpy as np
import pandas as pd

from rescp.distribution import as_chances

ONDIL_BATCH = 24  # rows between updates
ONDIL_FORGETTING = 1 / 5000
LIGHTGBM_REFITS = 4
GARCH_REFIT_DAYS = 250
GLITCH = 20  # in units: a peer learns from errors that are clipped here


def inputs(series):
    """Features of the errors' level and of their size, and the errors, all in one unit."""
    first = series.errors[: series.first_scored]
    unit = np.nanmean(np.minimum(np.abs(first), np.nanquantile(np.abs(first), 0.99)))
    errors = np.clip(series.errors / unit, -GLITCH, GLITCH)
    known = series.known(errors).ffill()
    level = [known, *(known.ewm(alpha=rate).mean() for rate in (0.3, 0.04))]
    level.append(
        np.clip((series.known(series.y).ffill() - series.forecast) / unit, -GLITCH, GLITCH)
    )
    size = [np.log(known.abs().ewm(alpha=rate).mean() + 0.01) for rate in (0.3, 0.04, 0.005)]
    forecast = pd.Series(series.forecast)
    both = [np.clip(forecast / series.known(series.y).ewm(alpha=0.005).mean(), 0, 3)]
    if series.season:
        cycles = -(-series.horizon // series.season)
        level.append(pd.Series(errors).shift(cycles * series.season))
        angle = pd.Series(2 * np.pi * np.arange(len(errors)) / series.season)
        both += [wave(k * angle) for k in (1, 2) for wave in (np.sin, np.cos)]
    x = np.nan_to_num(np.column_stack(level + both + size))
    varies = x[: series.first_scored].std(axis=0) > 1e-6
    columns = np.flatnonzero(varies)
    equation = {
        0: np.flatnonzero(columns < len(level + both)),
        1: np.flatnonzero(columns >= len(level)),
        2: "intercept",
    }
    return x[:, varies], errors, unit, equation


def backtest(series, quantiles, block, learn, predict):
    """Predict the scored rows in blocks, each after learning what was known by then."""
    x, errors, unit, equation = inputs(series)
    values, learned = np.full((len(errors), quantiles), np.nan), 0
    for start in range(series.first_scored, len(errors), block):
        rows = np.arange(learned, learned := start - series.horizon + 1)
        if len(rows := rows[np.isfinite(errors[rows])]):
            learn(x[rows], errors[rows], equation)
        values[start : start + block] = predict(x[start : start + block], as_chances(quantiles))
    return series.forecast[:, None] + unit * np.sort(values)


def new_ondil(equation):
    from ondil.distributions import StudentT
    from ondil.estimators import OnlineDistributionalRegression

    return OnlineDistributionalRegression(
        StudentT(), equation, forget=ONDIL_FORGETTING, method="lasso", ic="bic"
    )


def compile_ondil():
    """So that Numba's compilation is not timed."""
    x = np.random.default_rng(0).standard_t(5, (300, 3))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = new_ondil({0: "all", 1: "all", 2: "intercept"}).fit(x[:250, 1:], x[:250, 0])
        model.update(x[250:, 1:], x[250:, 0])
        model.update(x[-1:, 1:], x[-1:, 0])


def ondil(series, quantiles):
    """Student's t, with a linear location and log scale, updated online."""
    models = []

    def learn(x, errors, equation):
        if models:
            models[0].update(x, errors)
        else:
            models.append(new_ondil(equation).fit(x, errors))

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return backtest(
            series, quantiles, ONDIL_BATCH, learn, lambda x, q: models[0].predict_quantile(x, q)
        )


def lightgbm(series, quantiles):
    """A booster for each quantile, trained again now and then on all the rows so far."""
    import lightgbm as lgb

    seen = []

    def predict(x, chances):
        rows = lgb.Dataset(*map(np.concatenate, zip(*seen, strict=True)), free_raw_data=False)
        options = {"objective": "quantile", "learning_rate": 0.05, "num_leaves": 15}
        options |= {"min_data_in_leaf": 100, "num_threads": 1, "verbose": -1}
        return np.transpose([lgb.train(options | {"alpha": q}, rows).predict(x) for q in chances])

    block = -(-(len(series.y) - series.first_scored) // LIGHTGBM_REFITS)
    return backtest(series, quantiles, block, lambda x, y, _: seen.append((x, y)), predict)


def garch(returns, first):
    """The 1% and 2.5% quantiles and the 2.5% shortfall of each return from `first` on."""
    from arch import arch_model

    model, risks = arch_model(returns, p=1, o=1, q=1, dist="skewt", rescale=False), []
    chances = np.append([0.01, 0.025], 0.025 * (np.arange(2000) + 0.5) / 2000)
    for start in range(first, len(returns), GARCH_REFIT_DAYS):
        fit = model.fit(last_obs=start, disp="off")
        quantiles = model.distribution.ppf(chances, fit.params.to_numpy()[-2:])
        # Row t of a forecast is for t + 1.
        variance = fit.forecast(start=start - 1, reindex=False).variance.to_numpy()[:-1]
        standard = np.append(quantiles[:2], quantiles[2:].mean())
        risks.append(fit.params["mu"] + np.sqrt(variance[:GARCH_REFIT_DAYS]) * standard)
    return np.concatenate(risks)
