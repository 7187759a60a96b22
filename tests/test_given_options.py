"""Which options a model was given, and its clones."""

import copy
import pickle

import numpy as np
import pytest

import rescp


def test_a_model_remembers_the_options_that_were_given(method):
    model = method(horizon=1, level=0.8).fit(np.ones(5), np.ones(5))
    unpickled = pickle.loads(pickle.dumps(model))
    for same in (model.replace(), copy.copy(model), copy.deepcopy(model), unpickled):
        assert same._given == {"horizon", "level"}
        assert (type(same), same.options, vars(same)) == (method, model.options, {})
    assert model.replace(pool=1)._given == {"horizon", "level", "pool"}
    assert method()._given == frozenset()
    assert rescp.from_bytes(model.to_bytes())._given == {"level"}


def test_sklearn_clones_the_options_and_no_data(method):
    model = method(horizon=1, level=0.8).fit(np.ones(5), np.ones(5))
    clone = pytest.importorskip("sklearn").clone(model)
    assert (type(clone), clone.options, clone._given) == (method, model.options, model._given)
    assert (clone.time, model.time) == (0, 5)
