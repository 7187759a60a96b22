"""A checkpoint's records may come, go, move and change type, as they do between releases."""

import numpy as np
import pytest
from records import Group, edited
from scenarios import Scenario, assert_same, persistent, small

import rescp

STEPS, SAVED_AT = 5000, 4500
METHOD = "series/method"


def every_group(group):
    yield group
    for _, value in group:
        if isinstance(value, Group):
            yield from every_group(value)


def assert_goes_on_the_same(method, edit):
    case = Scenario.draw(method, seed=1)
    model = small(method, **case.options)
    case.stream(model, stop=300)
    restored = rescp.from_bytes(edited(model.to_bytes(), edit))
    assert_same(case.stream(restored, start=300), case.stream(model, start=300))


def test_the_order_of_named_records_does_not_matter(method):
    def reverse(records):
        for group in every_group(records):
            group.sort(key=lambda pair: pair[0], reverse=True)

    assert_goes_on_the_same(method, reverse)


def test_unknown_records_are_skipped(method):
    def add(records):
        for group in every_group(records.get("series")):
            if group and group[0][0]:  # not a list
                group.insert(1, ["retired", np.arange(3.0)])

    assert_goes_on_the_same(method, add)


def test_numbers_may_be_stored_in_a_wider_type(method):
    def widen(records):
        for pair in (pair for group in every_group(records) for pair in group):
            if isinstance(pair[1], np.ndarray):
                pair[1] = pair[1].astype(float)

    assert_goes_on_the_same(method, widen)


def test_a_record_that_is_absent_starts_from_its_default():
    def forget(records):
        learner = records.get(f"{METHOD}/learners/0")
        learner.remove(learner.find("bias"))

    biased = rescp.BCACI().fit(np.tile([9.0, 11.0], 100), np.zeros(200))
    assert sum(biased.predict(0.0)) / 2 == pytest.approx(10, abs=0.1)
    assert sum(rescp.from_bytes(edited(biased.to_bytes(), forget)).predict(0.0)) == 0


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ("series/time", np.array([0.5]), "out of its range"),
        ("series/time", "noon", "should hold numbers"),
        ("series/issued", np.array([1, 2]), "'issued' does not have the size"),
        ("series/pending", np.array([1]), "should hold others"),
        ("series/pending/lead", np.array([7]), "inconsistent"),
        (f"{METHOD}/learners/0/errors/size", np.array([10**6]), "inconsistent"),
    ],
)
def test_records_that_make_no_sense_are_refused(path, value, reason):
    checkpoint = rescp.ACI().fit(np.arange(30.0), np.zeros(30)).to_bytes()
    with pytest.raises(ValueError, match=f"corrupt: .*{reason}"):
        rescp.from_bytes(edited(checkpoint, lambda records: records.set(path, value)))


@pytest.mark.parametrize(
    ("method", "record", "label"),
    [
        (rescp.AutoResCP, "bias_features", "error.last"),
        (rescp.AutoResCP, "bias_features", "error.before_last"),
        (rescp.AutoResCP, "scale_features", "size.fast"),
        (rescp.ResCQR, "features", "mean.medium"),
    ],
)
@pytest.mark.parametrize("horizon", [1, 3])
def test_a_readout_may_lack_a_feature_and_have_an_unknown_one(method, record, label, horizon):
    def rename(records):
        labels = records.get(f"{METHOD}/{record}").splitlines()
        labels[labels.index(label)] = "retired"
        records.set(f"{METHOD}/{record}", "".join(f"{one}\n" for one in labels))

    volatility = 1 + 2 * np.sin(np.arange(STEPS) / 40) ** 2
    y = persistent(volatility * np.random.default_rng(0).standard_normal(STEPS), 0.8)
    model = method(horizon=horizon, season=24).fit(y[:SAVED_AT], np.zeros(SAVED_AT + horizon - 1))
    altered = rescp.from_bytes(edited(model.to_bytes(), rename))
    later = y[SAVED_AT:]
    scores = [rescp.winkler(later, *one.run(later, 0 * later)) for one in (altered, model)]
    assert scores[0] != scores[1]
    assert scores[0] == pytest.approx(scores[1], rel=0.01)


def test_weights_follow_their_labels_and_not_their_places():
    def reverse_features(records):
        labels = records.get(f"{METHOD}/bias_features").splitlines()
        records.set(f"{METHOD}/bias_features", "".join(f"{one}\n" for one in labels[::-1]))
        lower = np.tril_indices(len(labels))
        for _, learner in records.get(f"{METHOD}/learners"):
            inverse = np.zeros((len(labels),) * 2)
            inverse[lower] = learner.get("bias_readout/inverse")
            learner.set("bias_readout/inverse", inverse[::-1, ::-1].T[lower])
            for path in "bias_readout/weights", "bias_readout/usual_sizes/sizes":
                learner.set(path, learner.get(path)[::-1])
        kept = records.find(f"{METHOD}/pending_bias/features")
        kept[1] = kept[1].reshape(-1, len(labels))[:, ::-1]

    assert_goes_on_the_same(rescp.AutoResCP, reverse_features)


def test_what_is_unused_takes_no_room(method):
    def size(**options):
        return len(method(**options).fit(np.arange(50.0), np.zeros(50)).to_bytes())

    roomy = {name: 20_000 for name in ("window", "max_delay") if name in method().options}
    assert size(**roomy) <= size() + 8


def test_a_sequence_of_one_keeps_its_axis_through_a_checkpoint():
    model = rescp.from_bytes(rescp.ACI(level=[0.9], horizon=[2]).to_bytes())
    panel = rescp.from_bytes(rescp.Panel(model, ["a"]).to_bytes())
    assert panel["a"].options == model.options
    assert model.predict([1.0])[0].shape == (1, 1)
    assert panel.predict([[1.0]])[0].shape == (1, 1, 1)
