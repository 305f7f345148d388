"""From ratings, or any other column, to two classes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wavesift.columns import name_key
from wavesift.errors import InputError, listing

LEFT_OUT = -1


def assign_labels(
    values: ArrayLike, positive: ArrayLike | None = None, negative: ArrayLike | None = None
) -> np.ndarray:
    """Give each trial the class 1 or 0, or -1 if it belongs to neither.

    Parameters
    ----------
    values : array_like
        A rating or a condition for each trial.
    positive, negative : value or list of values, optional
        The values of each class. Letter case is ignored, and 3 equals "3.0". With neither,
        the rule of Lu et al. (2020) holds: above 1 is positive, and 0 is negative.

    Returns
    -------
    ndarray of int

    Examples
    --------
    >>> assign_labels([0, 1, 2, 3]).tolist()
    [0, -1, 1, 1]
    """
    keys = label_keys(values)
    if positive is None and negative is None:
        numbers = pd.to_numeric(pd.Series(keys), errors="coerce")
        return np.select([numbers > 1, numbers == 0], [1, 0], LEFT_OUT)
    if positive is None or negative is None:
        raise InputError("Give both --positive and --negative, each with its class's values.")
    yes, no = set(label_keys(positive)), set(label_keys(negative))
    if yes & no:
        raise InputError(f"--positive and --negative both list {listing(yes & no)}. Choose one.")
    return np.array([1 if k in yes else 0 if k in no else LEFT_OUT for k in keys], dtype=int)


def label_keys(values: ArrayLike) -> list[str]:
    """Each value in the form in which it is compared. A missing value is empty."""
    return [_key(value) for value in np.atleast_1d(np.asarray(values, dtype=object))]


def _key(value: object) -> str:
    text = "" if pd.isna(value) else name_key(value)
    try:
        return f"{float(text):.12g}"
    except ValueError:
        return text
