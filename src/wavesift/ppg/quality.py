"""Whether an epoch's features can be trusted, judged from its recording alone."""

import numpy as np

OK = "ok"
FEWEST_BEATS = 4
_LEAST_CONFIDENCE = 0.6  # pure noise averages about 0.3
_LONGEST_WAIT = 1.75  # in usual intervals; one lost beat makes 2
_SHORTEST_WAIT = 0.55  # one false beat makes 0.5 or less


def touched(spans: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Which epochs overlap any of the ordered spans. All are counted in samples."""
    begun = np.searchsorted(spans[:, 0], stops, side="left")
    return begun > np.searchsorted(spans[:, 1], starts, side="right")


def pulse_verdict(times: np.ndarray, confidence: np.ndarray, length: float) -> str:
    """The verdict on an epoch's beats, whose times count from its onset."""
    if len(times) < FEWEST_BEATS:
        return "too few beats"
    if confidence.mean() < _LEAST_CONFIDENCE:
        return "noisy pulse"
    intervals = np.diff(times)
    usual = np.median(intervals)
    if max(times[0], intervals.max(), length - times[-1]) > _LONGEST_WAIT * usual:
        return "missed beats"
    if intervals.min() < _SHORTEST_WAIT * usual:
        return "extra beats"
    return OK
