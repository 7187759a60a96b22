"""Threads, signals, forks and exits."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from scenarios import noisy, small

import rescp


@contextmanager
def ctrl_c_soon(handler=signal.default_int_handler):
    previous = signal.signal(signal.SIGINT, handler)
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        yield
    finally:
        timer.join()
        signal.signal(signal.SIGINT, previous)


def test_threads_take_turns_on_one_model(method):
    y, forecast = noisy(300)
    shared, alone = small(method), small(method)

    def work(_):
        shared.run(y, forecast)
        return rescp.from_bytes(shared.to_bytes()).time % 300

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(20))) == {0}
    alone.run(np.tile(y, 20), np.tile(forecast, 20))
    assert shared.to_bytes() == alone.to_bytes()


def test_a_series_can_be_read_while_its_panel_runs():
    y = np.random.default_rng(0).standard_normal((1000, 20))
    panel = rescp.Panel(rescp.SplitCP(), range(20))
    with ThreadPoolExecutor(1) as pool:
        runs = [pool.submit(panel.run, y, 0 * y) for _ in range(10)]
        seen = {panel[3].stats()["scored"] % 1000 for _ in range(200)}
    assert seen == {0}
    assert all(run.result() for run in runs)


@pytest.mark.parametrize("series", [(), (3,)], ids=["model", "panel"])
def test_ctrl_c_leaves_a_model_at_a_whole_tick(series):
    def make():
        return rescp.Panel(rescp.ResCP(), range(*series)) if series else rescp.ResCP()

    y = np.random.default_rng(0).standard_normal((1_000_000, *series))
    forecast, stopped = np.zeros_like(y), make()
    with pytest.raises(KeyboardInterrupt), ctrl_c_soon():
        stopped.run(y, forecast)
    ticks = stopped.time
    assert 0 < ticks < len(y)
    assert stopped.to_bytes() == make().fit(y[:ticks], forecast[:ticks]).to_bytes()


def test_a_signal_handler_can_save_a_running_model_but_not_change_it():
    model, saved = rescp.ResCP(), []

    def handler(*_):
        saved.append(model.to_bytes())
        model.update(1.0)

    data = noisy(1_000_000)
    with pytest.raises(RuntimeError, match="inside run"), ctrl_c_soon(handler):
        model.run(*data)
    assert saved == [model.to_bytes()]
    model.update(1.0)


def assert_exits_cleanly(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize(
    "call",
    [
        "panel.predict([0.0] * 20), panel.update(np.ones(20, np.float32))",
        "model.run(y, y.astype(int))",
        "rescp.from_bytes(panel.to_bytes()), rescp.ResCP(units=64)",
    ],
)
def test_daemon_threads_inside_rescp_let_the_process_exit(call):
    assert_exits_cleanly(f"""
import threading, time, numpy as np, rescp
model, y = rescp.AutoResCP(), np.sin(np.arange(5000.0))
panel = rescp.Panel(model, range(20))
def work():
    while True:
        {call}
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)
slow = Slow()
""")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_during_another_threads_run_gets_the_model_at_a_whole_tick():
    assert_exits_cleanly("""
import os, signal, threading, time, numpy as np, rescp
y = np.random.default_rng(0).standard_normal(3_000_000)
model = rescp.AutoResCP()
threading.Thread(target=model.run, args=(y, 0 * y), daemon=True).start()
time.sleep(0.05)
if os.fork() == 0:
    signal.alarm(30)
    seen = y[: model.time]
    is_whole = model.to_bytes() == rescp.AutoResCP().fit(seen, 0 * seen).to_bytes()
    model.update(1.0)
    os._exit(0 if is_whole and 0 < len(seen) < len(y) else 1)
assert os.wait()[1] == 0
""")


@pytest.mark.skipif(sys.platform != "linux", reason="needs libgomp")
def test_a_child_works_if_its_parent_used_openmp_before_rescp_was_imported():
    assert_exits_cleanly("""
import ctypes, os, signal, numpy as np
nothing = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
ctypes.CDLL("libgomp.so.1").GOMP_parallel(nothing, None, 2, 0)
if os.fork() == 0:
    signal.alarm(20)
    import rescp
    y = np.random.default_rng(0).standard_normal((500, 50))
    rescp.Panel(rescp.SplitCP(), range(50)).run(y, 0 * y)
    os._exit(0)
assert os.wait()[1] == 0
""")
