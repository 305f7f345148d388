"""Spectra that stand out so far from the rest that they deserve a second look."""

import numpy as np

_FEWEST_ROWS = 8
_BATCH_VALUES = 1 << 21
#: A measure stands out at this many times its median, and this many robust SDs of its logarithm.
_RATIO, _DEVIATIONS = 4.0, 4.0
_REASONS = (
    "far above or below the others",
    "shaped unlike the others",
    "spiky or much noisier than the others",
)


def find_suspects(values: np.ndarray) -> dict[int, str]:
    """The rows that are flat, or far from the median spectrum, each with the reason."""
    n_rows, n_columns = values.shape
    suspects: dict[int, str] = {}
    if n_columns < 5:
        return suspects
    if n_rows >= _FEWEST_ROWS:
        typical = np.median(values[:: -(-n_rows // 500)], axis=0)
        batches = np.array_split(values, min(n_rows, -(-values.size // _BATCH_VALUES)))
        measures = np.hstack([_measures(batch, typical) for batch in batches])
        for measure, reason in zip(measures, _REASONS, strict=True):
            for row in _outstanding(measure).tolist():
                suspects[row] = f"{suspects[row]}; {reason}" if row in suspects else reason
    suspects |= dict.fromkeys(np.flatnonzero(np.ptp(values, axis=1) == 0).tolist(), "flat")
    return dict(sorted(suspects.items()))


def _measures(values: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Each row's distance, its distance once offset and gain are fitted, and its largest kink."""
    size = np.abs(typical).max() or 1.0
    difference = (values - typical) / size
    centred = difference - difference.mean(axis=1, keepdims=True)
    shape = (typical - typical.mean()) / size
    rest = centred - np.outer(centred @ shape / (shape @ shape or 1.0), shape)
    kinks = np.abs(np.diff(difference, 2, axis=1)).max(axis=1)
    return np.array([np.linalg.norm(difference, axis=1), np.linalg.norm(rest, axis=1), kinks])


def _outstanding(measure: np.ndarray) -> np.ndarray:
    logarithm = np.log(measure + 1e-12)
    excess = logarithm - np.median(logarithm)
    spread = 1.4826 * np.median(np.abs(excess))
    return np.flatnonzero(excess > max(np.log(_RATIO), _DEVIATIONS * spread))
