"""Beat detection and interval features, beside NeuroKit2 and hrv-analysis.

    pip install neurokit2 hrv-analysis
    pip install nolds==0.6.2 "setuptools<80"    # hrv-analysis fails to import with nolds 0.6.3
    WAVESIFT_DATA=DIR python benchmarks/beats.py

The recordings are DIR/ppg-beats and DIR/ppg-trials, and the scorer is score_beats.py beside DIR.
Times are CPU times after a first call, which compiles.
"""

import os
import runpy
import time
import warnings
from functools import partial
from pathlib import Path

import hrvanalysis
import neurokit2
import numpy as np
import pandas as pd

import wavesift as ws

DATA = Path(os.environ["WAVESIFT_DATA"]).resolve()
SCORER = runpy.run_path(str(DATA.parent / "score_beats.py"))
RUNNING = {"rate": 25, "variability": 0.006, "noise": 0.3, "heart_rate": (135, 185)}
SIMULATIONS = {
    "slow, 35": {"heart_rate": 35},
    "fast, 220": {"heart_rate": 220},
    "irregular": {"heart_rate": 100, "variability": 0.22},
    "running, steps 0.5": RUNNING | {"motion": 0.5},
    "running, steps 1": RUNNING | {"motion": 1},
    "running, steps 2": RUNNING | {"motion": 2},
}


def ours(signal, rate, sign=1):
    return ws.ppg.find_beats(sign * signal, rate).times


def neurokit(signal, rate, method):
    cleaned = neurokit2.ppg_clean(signal, sampling_rate=rate)
    return neurokit2.ppg_findpeaks(cleaned, sampling_rate=rate, method=method)["PPG_Peaks"] / rate


DETECTORS = {
    "wavesift": ours,
    "wavesift, upside down": partial(ours, sign=-1),
    "NeuroKit2 elgendi": partial(neurokit, method="elgendi"),
    "NeuroKit2 charlton": partial(neurokit, method="charlton"),
}


def cpu_seconds(job, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def accuracy():
    tables = {name: SCORER["summary"](SCORER["run"](find)) for name, find in DETECTORS.items()}
    columns = ["failed", "f1_median", "f1_mean", "f1_min", "ibi_mae_ms", "epoch_rmssd_mae_ms"]
    return pd.concat(tables)[columns]


def speed():
    """CPU seconds per hour of signal. The detectors take turns, so they meet the same load."""
    rows = []
    for row in pd.read_csv(DATA / "ppg-beats" / "index.csv").itertuples():
        signal = pd.read_csv(DATA / "ppg-beats" / f"{row.recording}_ppg.csv.gz").ppg.to_numpy(float)
        hours = len(signal) / row.fs / 3600
        spent = {n: cpu_seconds(partial(f, signal, row.fs), 2) for n, f in DETECTORS.items()}
        rows.append({"dataset": row.dataset} | {n: s / hours for n, s in spent.items()})
    return pd.DataFrame(rows).groupby("dataset").mean().T.round(3)


def simulated():
    """Mean F1 over ten seeds, each with its own cadence."""
    rows = []
    for case, settings in SIMULATIONS.items():
        for seed in range(10):
            options = {"rate": 100, "cadence": 150 + 3 * seed, "random_state": seed} | settings
            signal, beats = ws.ppg.simulate_pulse(duration=180, **options)
            for name, find in DETECTORS.items():
                try:
                    found = find(signal, options["rate"])
                except ValueError:  # scores 0, as it does on the real recordings
                    found = []
                score = SCORER["score"](found, beats, lag_range=(-0.2, 0.2))
                rows.append((case, name, score["f1"]))
    table = pd.DataFrame(rows, columns=["case", "detector", "f1"])
    return table.pivot_table("f1", "case", "detector", sort=False).round(1)


def features():
    table = pd.read_csv(DATA / "ppg-trials" / "peer_features.csv.gz")
    epochs = [[float(value) for value in text.split()] for text in table.nn_ms]

    def peer():
        for intervals in epochs:
            hrvanalysis.get_time_domain_features(intervals)
            hrvanalysis.get_frequency_domain_features(intervals)
            hrvanalysis.get_poincare_plot_features(intervals)
            hrvanalysis.get_csi_cvi_features(intervals)

    found = ws.ppg.interval_feature_table(epochs)
    error = np.nanmax(np.abs(found / table[found.columns] - 1))
    mine, theirs = cpu_seconds(lambda: ws.ppg.interval_feature_table(epochs), 3), cpu_seconds(peer)
    return (
        f"{len(epochs)} epochs: wavesift {1e6 * mine / len(epochs):.1f} us each, hrv-analysis "
        f"{1e6 * theirs / len(epochs):.0f} us ({theirs / mine:.0f}x); "
        f"largest relative difference {error:.0e}"
    )


def ten_seconds():
    """Features of 10 s epochs, as multiples of those of the 180 s that hold them."""
    names, ratios = ["Mean_HR", "RMSSD", "SDNN", "HF", "LF"], []
    for path in sorted((DATA / "ppg-trials").glob("*run-01.csv.gz")):
        recording = ws.ppg.Recording(pd.read_csv(path).ppg.to_numpy(), 50, path.name)
        for start in (20, 200):
            whole = ws.ppg.epoch_features(recording, [start], length=180)[names].iloc[0]
            parts = ws.ppg.epoch_features(recording, start + np.arange(0, 180, 10))[names]
            ratios.append(parts / whole)
    return pd.concat(ratios).quantile([0.05, 0.5, 0.95]).round(2)


def whole_day():
    hour, _ = ws.ppg.simulate_pulse(rate=1000, duration=3600)
    recording = ws.ppg.Recording(np.tile(hour, 24), 1000, "day")
    spent = cpu_seconds(lambda: ws.ppg.epoch_features(recording, np.arange(0, 86_400, 10)))
    return f"24 hours at 1000 Hz, in memory, to features: {spent:.1f} s"


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers warn on short epochs
    for find in DETECTORS.values():
        find(ws.ppg.simulate_pulse()[0], 100)
    for title, measure in [
        ("Against ECG", accuracy),
        ("CPU seconds per hour of signal", speed),
        ("Simulated, mean F1", simulated),
        ("10 s against 180 s, quantiles", ten_seconds),
    ]:
        print(f"{title}\n{measure().to_string()}\n", flush=True)
    print(features())
    print(whole_day())
