"""Panels."""

import multiprocessing

import psutil
from threadpoolctl import ThreadpoolController

import rescp
from timings import peers
from timings.races import OURS, Figure, Row, race
from timings.single import growth
from timings.streams import Stream, ticking, warmed_panel


def on_one_thread(prepare):
    def limited(count):
        work = prepare(count)

        def run():
            with limit.limit(limits=1, user_api="openmp"):
                work()

        return run

    limit = ThreadpoolController()
    return limited


def panels():
    """One step of a panel"""
    for name, series, horizons, share, lead in (
        ("AutoResCP", 300, 24, False, 50),
        ("AutoResCP", 300, 24, True, 200),
        ("BCACI", 300, 24, False, 50),
        ("AutoResCP", 7, 5, False, 20),
        ("AutoResCP", 7, 5, True, 20),
    ):
        panel = warmed_panel(name, series, {"share": share}, horizon=range(1, horizons + 1))
        ours, rival = ticking(*panel), peers.conformalforecast(series, horizons)
        seconds = race({OURS: ours, "one thread": on_one_thread(ours), "conformalforecast": rival})
        targets = {"conformalforecast": lead, "one thread": 1.7 if series > 7 else 0.9}
        job = f"{name}, {series} series x {horizons} horizons{', shared' * share}"
        yield Row(job, seconds, targets)


def resident_bytes():
    return psutil.Process().memory_info().rss


def panel_bytes(series):
    before = resident_bytes()
    panel = rescp.Panel(rescp.AutoResCP(), range(series))
    ticking(panel, Stream((series,)))(50)()
    return resident_bytes() - before


def bytes_gained_by_ticking():
    prepare, sizes = ticking(rescp.AutoResCP(), Stream()), []
    for _ in range(102):
        prepare(10_000)()
        sizes.append(resident_bytes())
    return sizes[-1] - sizes[1]


def in_new_process(function, *arguments):
    """Here, memory that earlier sections freed would be reused unseen."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def fleet_scaling():
    """Growth with series and with time"""
    steps = (ticking(*warmed_panel("AutoResCP", series)) for series in (1000, 10_000))
    yield growth("AutoResCP: a step of 1,000 to 10,000 series", *steps, most=11)
    memory = [in_new_process(panel_bytes, series) for series in (1000, 10_000)]
    details = " and ".join(f"{size / 2**20:.0f} MiB" for size in memory)
    yield Figure("their resident memory", memory[1] / memory[0], most=11, details=details)
    gained = in_new_process(bytes_gained_by_ticking) / 1024
    yield Figure("KiB gained over a million ticks", gained, most=256)
    yield Figure(
        "AutoResCP(season=24)'s state, KB", rescp.AutoResCP(season=24).nbytes / 1e3, most=200
    )
    all_day = rescp.AutoResCP(season=24, horizon=range(1, 25))
    yield Figure("with 24 horizons, KB", all_day.nbytes / 1e3, most=600)
