"""Example spectra: a real set that chemotools ships, and a simulation of the lactate paper's."""

import numpy as np
import pandas as pd

from wavesift.spectra.data import Spectra

#: (centre, full width at half maximum) in cm-1, and absorbance per mmol/L, of the planted bands.
LACTATE_BANDS = (
    (1041, 26, 3.0e-4),
    (1085, 22, 1.2e-4),
    (1124, 28, 5.5e-4),
    (1315, 28, 2.0e-4),
    (1362, 26, 1.8e-4),
    (1416, 30, 3.6e-4),
    (1455, 24, 2.2e-4),
    (1575, 56, 8.5e-4),
)
_WATER_BANDS = (
    (600, 420, 1.1),
    (1637, 100, 0.55),
    (2120, 280, 0.06),
    (3240, 260, 0.9),
    (3400, 260, 1.0),
)
_BUFFER_BANDS = ((990, 20, 0.002), (1078, 45, 0.006), (1160, 45, 0.002))


def load_fermentation() -> Spectra:
    """21 ATR-FTIR spectra of a fermentation, with `glucose` in g/L (Cabaneros Lopez et al.)."""
    from chemotools.datasets import load_fermentation_train

    spectra, reference = load_fermentation_train()
    samples = pd.DataFrame(
        {"sample": np.arange(1, len(spectra) + 1), "glucose": reference.iloc[:, 0]}
    )
    values, axis = spectra.to_numpy(dtype=float), np.array(spectra.columns, dtype=float)
    credit = "Real spectra, measured by Cabaneros Lopez et al. at DTU and shipped with chemotools."
    return Spectra(values, axis, "cm-1", samples, "sample", notes=(credit,))


def simulate_lactate(random_state: int | None = 0) -> Spectra:
    """Simulated ATR-FTIR spectra in the design of Mamouei et al. (2020), whose data is not public.

    There are 47 solutions from 0 to 18 mmol/L (the column `simulated lactate`), at every
    wavenumber from 4000 to 450. Water dominates and shifts with temperature. The baseline drifts
    in the random order of measurement, and noise grows where little light gets through. Only
    `LACTATE_BANDS` depend on the concentration.
    """
    rng, axis = np.random.default_rng(random_state), np.arange(4000.0, 449.0, -1)
    lactate = np.concatenate([np.arange(0, 5.01, 0.25), np.arange(5.5, 18.01, 0.5)])
    n, water = len(lactate), _bands(axis, _WATER_BANDS)
    time, position = rng.permutation(n) / n, np.linspace(-1, 1, axis.size)
    sources = [
        (lactate + rng.normal(0, 0.05, n), _bands(axis, LACTATE_BANDS)),  # errors of dilution
        (1 + rng.normal(0, 1e-3, n), water),
        (1 + rng.normal(0, 0.02, n), _bands(axis, _BUFFER_BANDS)),
        (rng.normal(0, 0.15, n), np.gradient(water)),
        (rng.normal(0, 2e-3, n), _bands(axis, ((2340, 24, 0.8), (2362, 22, 1.0)))),  # CO2
        (3e-3 * time + rng.normal(0, 5e-4, n), np.ones(axis.size)),
        (1e-3 * np.sin(4 * time) + rng.normal(0, 2e-4, n), position),
        (rng.normal(0, 2e-4, n), position**2),
    ]
    white = rng.standard_normal((n, axis.size + 3))
    noise = np.lib.stride_tricks.sliding_window_view(white, 4, axis=1).sum(axis=2) / 2  # 4 cm-1
    values = sum(np.outer(*source) for source in sources) + 1e-4 * 10**water * noise
    samples = pd.DataFrame(
        {"sample": [f"simulated-{k + 1}" for k in range(n)], "simulated lactate": lactate}
    )
    note = "These spectra are simulated, in the design of the lactate paper. They are not its data."
    return Spectra(values, axis, "cm-1", samples, "sample", "absorbance", notes=(note,))


def _bands(axis: np.ndarray, bands: tuple[tuple[float, float, float], ...]) -> np.ndarray:
    centres, widths, heights = np.array(bands).T
    return np.asarray(0.5 ** ((2 * (axis[:, None] - centres) / widths) ** 2) @ heights)
