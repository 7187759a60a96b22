import copy
import os
import pickle
import stat
import struct
import subprocess
import sys

import pytest
from records import resealed
from scenarios import Scenario, assert_same, noisy, small

import rescp

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes and files")


@pytest.mark.parametrize("seed", range(6))
def test_a_restart_at_every_tick_changes_nothing(method, seed):
    case = Scenario.draw(method, seed, steps=250)
    restarted, issued = small(method, **case.options), []
    for tick, actual in enumerate(case.y):
        issued.append(restarted.predict(**case.due(tick)))
        restarted = rescp.from_bytes(restarted.to_bytes())
        restarted.update(actual)
        restarted = copy.copy(restarted)
    steady = small(method, **case.options)
    assert_same(issued, case.stream(steady))
    assert restarted.to_bytes() == steady.to_bytes()


@pytest.mark.parametrize("way", ["file", "pickle", "deepcopy", "memoryview"])
def test_every_way_to_restore_continues_identically(method, way, tmp_path):
    y, forecast = noisy(400)
    model = method(horizon=5, level=[0.9]).fit(y[:300], forecast[:304])
    model.save(tmp_path / "état.rescp")
    restored = {
        "file": lambda: rescp.load(str(tmp_path / "état.rescp")),
        "pickle": lambda: pickle.loads(pickle.dumps(model)),
        "deepcopy": lambda: copy.deepcopy(model),
        "memoryview": lambda: rescp.from_bytes(memoryview(model.to_bytes())),
    }[way]()
    assert (type(restored), restored.options) == (method, model.options)
    assert restored.to_bytes() == model.to_bytes()
    assert_same(restored.run(y[300:], forecast[300:]), model.run(y[300:], forecast[300:]))


@pytest.mark.parametrize("isa", rescp.build_info()["available_isas"][:-1])
def test_another_instruction_set_continues_within_half_a_percent(method, isa):
    y, forecast = noisy(9000)
    model = method().fit(y[:1000], forecast[:1000])
    program = (
        "import pickle, sys; model, *data = pickle.load(sys.stdin.buffer);"
        "pickle.dump(model.run(*data), sys.stdout.buffer)"
    )
    there = subprocess.check_output(
        [sys.executable, "-c", program],
        input=pickle.dumps((model, y[1000:], forecast[1000:])),
        env=os.environ | {"RESCP_ISA": isa},
    )
    here = rescp.winkler(y[1000:], *model.run(y[1000:], forecast[1000:]))
    assert rescp.winkler(y[1000:], *pickle.loads(there)) == pytest.approx(here, rel=0.005)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: b"", "truncated"),
        (lambda data: data[:20], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\n", "corrupt"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "corrupt: its checksum"),
        (lambda data: resealed(data[:-12] + data[-4:]), "corrupt: a record runs past"),
        (lambda data: resealed(data.replace(b"max_delay", b"min_delay")), "corrupt: its options"),
        (lambda data: resealed(data[:8] + b"\x63" + data[9:]), "newer rescp: its format is 99"),
        (lambda data: pickle.dumps([1] * 99), "not a rescp checkpoint"),
        (lambda data: b"ds,y\n", "not a rescp checkpoint"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(method, damage, reason, tmp_path):
    (tmp_path / "bad").write_bytes(damage(small(method).fit(*noisy(100)).to_bytes()))
    with pytest.raises(ValueError, match=f"bad: .*{reason}"):
        rescp.load(tmp_path / "bad")


def test_a_file_cannot_ask_for_more_memory_than_a_constructor():
    data = rescp.ResCP(window=77, units=4096, connectivity=0.001, horizon=range(1, 25)).to_bytes()
    greedy = resealed(data.replace(struct.pack("<d", 77), struct.pack("<d", 1e6)))
    with pytest.raises(ValueError, match=r"would need \d+ MiB"):
        rescp.from_bytes(greedy)


class Tagged(rescp.ACI):
    def __init__(self, tag):
        super().__init__(level=[0.8])
        self.tag = tag


@pytest.mark.parametrize(
    "clone",
    [copy.copy, copy.deepcopy, Tagged.replace, lambda model: pickle.loads(pickle.dumps(model))],
    ids=["copy", "deepcopy", "replace", "pickle"],
)
def test_a_subclass_keeps_its_type_and_attributes(clone):
    twin = clone(Tagged("north"))
    assert (type(twin), twin.tag, twin.options["level"]) == (Tagged, "north", (0.8,))


def test_file_errors_are_os_errors_that_name_the_path(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        rescp.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        rescp.ACI().save(tmp_path / "absent" / "model")
    with pytest.raises(IsADirectoryError):
        rescp.ACI().save(tmp_path)
    assert not list(tmp_path.iterdir())


@posix_only
def test_save_follows_a_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    rescp.ACI().save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert type(rescp.load(real)) is rescp.ACI


@posix_only
def test_save_follows_links_to_a_file_that_is_not_there_yet(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "first").symlink_to("store/second")
    (tmp_path / "store/second").symlink_to("real")
    rescp.ACI().save(tmp_path / "first")
    assert (tmp_path / "first").is_symlink()
    assert type(rescp.load(tmp_path / "store/real")) is rescp.ACI


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give files away")
def test_save_keeps_the_owner(tmp_path):
    (path := tmp_path / "model").touch()
    os.chown(path, 1234, 5678)
    rescp.ACI().save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@posix_only
def test_a_full_disk_leaves_the_old_file(tmp_path):
    import resource

    path = tmp_path / "model"
    rescp.ACI().save(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            rescp.ResCP().fit(*noisy(3000)).save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert type(rescp.load(path)) is rescp.ACI
    assert list(tmp_path.iterdir()) == [path]


@posix_only
def test_a_hundred_kills_during_save_always_leave_a_loadable_file(tmp_path):
    program = """
import os, random, signal, sys, time, rescp
random.seed(0)
model = rescp.SplitCP(window=20_000)
model.save(sys.argv[1])
for _ in range(100):
    if (child := os.fork()) == 0:
        while True:
            model.update(1.0)
            model.save(sys.argv[1])
    time.sleep(random.uniform(0.001, 0.015))
    os.kill(child, signal.SIGKILL)
    os.wait()
    model = rescp.load(sys.argv[1])
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "model"], check=True)
    assert rescp.load(tmp_path / "model").time > 0
    assert any(path.suffix == ".tmp" for path in tmp_path.iterdir())  # some died mid-write
