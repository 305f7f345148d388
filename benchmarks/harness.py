"""What the speed benchmarks share: data of any size, and timing in a process of its own."""

import multiprocessing
import os
import resource
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import wavesift as ws

SIZES = ["60x200", "80x700", "40x3500", "1000x1000", "10000x2000", "200x20000"]
MEMORY_LIMIT = 10 * 2**30


def spectra(size: str, seed: int = 2027) -> tuple[np.ndarray, np.ndarray]:
    """Mixtures of 25 substances with random bands, on drifting baselines; y is one amount."""
    n, p = map(int, size.split("x"))
    rng, axis = np.random.default_rng(seed), np.linspace(0, 1, p)
    centres, widths = rng.random((25, 4, 1)), rng.uniform(0.005, 0.06, (25, 4, 1))
    pure = np.sum(rng.random((25, 4, 1)) * np.exp(-(((axis - centres) / widths) ** 2)), axis=1)
    amounts = rng.normal(1, 0.2, (n, 25)) * 0.85 ** np.arange(25)
    X = rng.normal(0, 2e-3, (n, p))
    X += np.hstack([amounts, rng.normal(0, 0.1, (n, 2))]) @ np.vstack([pure, axis**0, axis])
    return X, 10 * amounts[:, 5] + rng.normal(0, 0.05, n)


def corn() -> tuple[np.ndarray, np.ndarray]:
    """The 64 calibration rows of corn m5, and their moisture."""
    data = ws.read_spectra(Path(os.environ["WAVESIFT_DATA"]) / "spectra/corn_m5.csv")
    return np.ascontiguousarray(data.values[:64]), np.array(data.samples["moisture"][:64])


@dataclass
class Timing:
    """CPU seconds, what the call returned, and the process's peak memory; or why there is none."""

    seconds: float = np.nan
    count: float = 1
    megabytes: float = np.nan
    failure: str = ""


def fastest(call, budget: float = 0.5) -> tuple[float, object]:
    """The least CPU time of as many calls as fit the budget, and what the call returns."""
    times: list[float] = []
    while not times or (sum(times) < budget):
        start = time.thread_time()
        returned = call()
        times.append(time.thread_time() - start)
    return min(times), returned


def isolated(call, limit: float, budget: float = 1.0) -> Timing:
    """Time a call on one thread in a fork, which is stopped after `limit` CPU seconds."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
        signal.setitimer(signal.ITIMER_PROF, limit)
        try:
            with threadpool_limits(1):
                seconds, count = fastest(call, budget)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            sender.send(Timing(seconds, count, peak))
        except Exception as error:
            sender.send(Timing(failure="refused" if isinstance(error, ws.InputError) else "failed"))

    process = context.Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        stopped = process.exitcode == -signal.SIGPROF
        return Timing(limit, failure=f"> {limit:g} s") if stopped else Timing(failure="crashed")
    finally:
        process.join()


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n### {title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)
