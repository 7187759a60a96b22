"""Checkpoints into the caller's memory."""

import zlib

import numpy as np
import pytest
from scenarios import noisy, small

import rescp


def test_a_new_models_size_is_enough_for_ever(method):
    y, forecast = noisy(1500)
    y[-200:] = np.nan  # so that every slot is pending
    season = {"season": 300} if "season" in method().options else {}
    model = small(method, horizon=(1, 5), level=(0.5, 0.9), max_delay=200, **season)
    buffer = bytearray(model.snapshot_size())
    model.fit(y, np.c_[forecast, forecast]).rescale(3)
    snapshot = model.snapshot(buffer)
    assert snapshot.obj is buffer
    assert snapshot == model.to_bytes()


@pytest.mark.parametrize("share", [False, True])
def test_a_panels_snapshot_saves_and_loads(share, tmp_path):
    y, forecast = (np.tile(part[:, None], 30) for part in noisy(300))
    panel = rescp.Panel(rescp.AutoResCP(horizon=3), range(30), share=share)
    buffer = np.empty(panel.snapshot_size() // 8 + 1)
    rescp.save_snapshot(panel.fit(y, forecast).snapshot(buffer), tmp_path / "panel")
    assert rescp.load(tmp_path / "panel").to_bytes() == panel.to_bytes()


def test_the_checksum_is_zlibs_at_any_length():
    for length in range(130):
        checkpoint = rescp.Panel(rescp.ACI(), ["a" * length]).to_bytes()
        assert int.from_bytes(checkpoint[-4:], "little") == zlib.crc32(checkpoint[:-4])


def test_a_buffer_that_will_not_do_is_refused():
    model = rescp.ACI()
    with pytest.raises(ValueError, match=f"not fit in 100 bytes; .* {model.snapshot_size()}$"):
        model.snapshot(bytearray(100))
    with pytest.raises(ValueError, match="this bytes is read-only"):
        model.snapshot(bytes(10**5))
    with pytest.raises(ValueError, match="this ndarray is not contiguous"):
        model.snapshot(np.empty(10**5)[::2])


def test_a_whole_buffer_does_not_replace_a_good_file(tmp_path):
    model = rescp.ACI()
    model.save(tmp_path / "model")
    buffer = bytearray(model.snapshot_size())
    model.snapshot(buffer)
    with pytest.raises(ValueError, match=f"it has {len(buffer)} bytes, not"):
        rescp.save_snapshot(buffer, tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == model.to_bytes()
