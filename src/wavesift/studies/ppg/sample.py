"""Which epochs enter a study, and why the others do not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wavesift.columns import find_column
from wavesift.errors import InputError, listing
from wavesift.ppg.features import FEATURES
from wavesift.ppg.labels import LEFT_OUT, assign_labels, label_keys
from wavesift.ppg.quality import OK
from wavesift.ppg.scaling import mad_outliers
from wavesift.studies.ppg.performance import MIN_PEOPLE
from wavesift.studies.ppg.protocols import Protocol

USED, UNLABELLED, OUTLIER, SURPLUS = "used", "in neither class", "3-MAD outlier", "undersampled"
MIN_EPOCHS = 10  # of each class
_MIN_PEOPLE_PER_CLASS = 3  # so that every inner training set holds both classes


@dataclass(frozen=True, eq=False)
class Labelling:
    """The column that holds the label, and the values of each class."""

    column: str
    positive: Any = None
    negative: Any = None

    def _values(self, trials: pd.DataFrame) -> pd.Series:
        origin = trials.attrs.get("origin", "The markers")
        return trials[find_column(trials.columns, self.column, f"{origin} (--label)")]

    def classes(self, trials: pd.DataFrame) -> np.ndarray:
        """Each trial's class: 1, 0 or -1. Both classes must occur."""
        values = self._values(trials)
        classes = assign_labels(values, self.positive, self.negative)
        for code, side in enumerate(("negative", "positive")):
            if not (classes == code).any():
                counts = values.value_counts()
                found = listing(f"{value} ({count})" for value, count in counts.items())
                raise InputError(
                    f"A study needs two classes, but no trial is in the {side} class "
                    f"({self.meanings()[code]}). The column holds: {found or 'nothing'}. "
                    "Name each class's values with --positive and --negative."
                )
        return classes

    def meanings(self) -> tuple[str, str]:
        """The negative and the positive class, in words."""
        if self.positive is None:
            return f"{self.column} 0", f"{self.column} above 1"
        no, yes = (" or ".join(map(str, np.ravel(side))) for side in (self.negative, self.positive))
        return f"{self.column} {no}", f"{self.column} {yes}"

    def absent(self, trials: pd.DataFrame) -> list[str]:
        """The values that were listed and never occur."""
        if self.positive is None:
            return []
        seen = set(label_keys(self._values(trials)))
        return [k for k in label_keys(self.positive) + label_keys(self.negative) if k not in seen]


def statuses(epochs: pd.DataFrame, y: np.ndarray, protocol: Protocol, seed: int) -> np.ndarray:
    """For each epoch, `USED` or the reason for which it is left out."""
    status = np.where(epochs["quality"] == OK, USED, epochs["quality"]).astype(object)
    status[y == LEFT_OUT] = UNLABELLED
    _check_epochs(status, y)
    if protocol == "paper":
        used = np.flatnonzero(status == USED)
        status[used[mad_outliers(epochs[list(FEATURES)].iloc[used])]] = OUTLIER
        _check_epochs(status, y)
        few, many = sorted((np.flatnonzero((status == USED) & (y == k)) for k in (0, 1)), key=len)
        status[np.random.default_rng(seed).permutation(many)[len(few) :]] = SURPLUS
    return status


def _check_epochs(status: np.ndarray, y: np.ndarray) -> None:
    for code, side in enumerate(("negative", "positive")):
        if (count := np.sum(status[y == code] == USED)) < MIN_EPOCHS:
            lost = pd.Series(status[(y == code) & (status != USED)]).value_counts()
            reasons = listing(f"{reason}: {n}" for reason, n in lost.items())
            advice = f"Left out: {reasons}. Check the channel and the rate, or add trials."
            raise InputError(
                f"The {side} class has {count} usable epochs, and a study needs {MIN_EPOCHS}. "
                + (advice if reasons else "Add trials.")
            )


def check_people(people: np.ndarray, y: np.ndarray) -> None:
    """Refuse a study that cannot hold out whole people at both levels."""
    everyone = pd.unique(people[y != LEFT_OUT])
    if len(everyone) < MIN_PEOPLE:
        raise InputError(
            f"Too few people: an error for new people needs usable epochs from {MIN_PEOPLE} or "
            f"more, and there are {len(everyone)} ({listing(everyone)}). Add people, or check the "
            "column 'subject'. --protocol paper runs on fewer, but says nothing about new people."
        )
    for code, side in enumerate(("negative", "positive")):
        if len(found := pd.unique(people[y == code])) < _MIN_PEOPLE_PER_CLASS:
            raise InputError(
                f"Too few people: the {side} class occurs only in {listing(found)}, and must occur "
                f"in {_MIN_PEOPLE_PER_CLASS} or more. Add people, or widen the class."
            )
