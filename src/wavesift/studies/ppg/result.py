"""What a PPG study returns."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from wavesift.io.ppg_model import ppg_model_text
from wavesift.io.stored import PULSE
from wavesift.ppg.classifiers import CLASSIFIERS
from wavesift.ppg.epochs import Waveform
from wavesift.ppg.model import PPGModel
from wavesift.studies.ppg.performance import METRICS
from wavesift.studies.ppg.sample import USED
from wavesift.studies.result import Result


@dataclass(frozen=True, eq=False)
class Example:
    """A typical epoch of one class.

    Attributes
    ----------
    label : int
        1 for the positive class, 0 for the negative.
    meaning : str
        The class in words, such as "rating 0".
    recording, onset
        Where the epoch comes from.
    waveform : Waveform
        Its ``time``, cleaned ``signal``, ``peaks`` and ``valleys``, timed from the onset.
    """

    label: int
    meaning: str
    recording: str
    onset: float
    waveform: Waveform


@dataclass(kw_only=True, repr=False, eq=False)
class PPGResult(Result):
    """The outcome of a PPG study. Rates and errors are in per cent.

    Attributes
    ----------
    protocol : {"nested", "paper"}
    search : {"fast", "exhaustive"}
    classes : tuple of str
        The negative and the positive class, in words.
    metric : str
        The column of `performance` to quote: "balanced_accuracy", or the paper's "accuracy".
    performance : DataFrame
        A row per ``classifier`` and ``variant`` ("all_features" or "selected"): ``n_features``,
        ``balanced_accuracy``, ``accuracy``, ``f1``, ``sensitivity``, ``specificity`` and ``auc``.
        Each figure's 95% interval over people is in the columns ending in ``_low`` and ``_high``,
        which are NaN for fewer than five people.
    gains : DataFrame
        A row per ``classifier``: what selection adds to `metric` (``gain``, ``low``, ``high``).
    curves : DataFrame
        A row per ``classifier`` and ``n_features``: the search's least ``error``, its ``features``,
        and whether that size was ``chosen``. The search minimised this error, so it is optimistic.
    selection : DataFrame
        A row per ``classifier`` and ``feature``: whether the saved model uses it (``selected``),
        and the share of outer folds that chose it (``fold_share``, 0 to 1; NaN in the paper's
        protocol, which has none).
    epochs : DataFrame
        A row per epoch, with its features, its ``class`` (1, 0 or missing), its ``status`` ("used"
        or why not) and, as ``score_lda`` and so on, its held-out score with selected features.
    left_out : DataFrame
        The number of ``epochs`` that were not used, by ``subject`` and ``reason``.
    examples : list of Example
        An epoch of each class, the negative first.
    best : str
        The classifier with the highest `metric` after selection.
    above_chance : bool
        Whether its interval lies above 50%, after allowing for the choice among classifiers.
        Always False in the paper's protocol, which cannot tell.
    model : PPGModel
        Every classifier, fitted on all epochs with its selected features.
    simulated : bool
        Whether the data came from the simulator.
    """

    kind: ClassVar[str] = "ppg"
    protocol: str
    search: str
    classes: tuple[str, str]
    metric: str
    performance: pd.DataFrame
    gains: pd.DataFrame
    curves: pd.DataFrame
    selection: pd.DataFrame
    epochs: pd.DataFrame
    left_out: pd.DataFrame
    examples: list[Example]
    best: str
    above_chance: bool
    model: PPGModel
    simulated: bool = False

    @property
    def used(self) -> pd.DataFrame:
        """The rows of `epochs` that entered the study."""
        return self.epochs[self.epochs["status"] == USED]

    @property
    def n_epochs(self) -> int:
        """The number of epochs that entered the study."""
        return len(self.used)

    @property
    def n_people(self) -> int:
        """The number of people that they came from."""
        return int(self.used["subject"].nunique())

    @property
    def majority_baseline(self) -> float:
        """The accuracy of always naming the larger class. Its balanced accuracy is 50."""
        return float(100 * self.used["class"].value_counts().max() / self.n_epochs)

    def row(self, classifier: str, variant: str = "selected") -> Any:
        """One row of `performance`."""
        return self.performance.set_index(["classifier", "variant"]).loc[classifier, variant]

    def _classifier(self, name: str) -> dict[str, Any]:
        figures: dict[str, Any] = {}
        for variant in ("all_features", "selected"):
            row = self.row(name, variant)
            figures[variant] = {metric: row[metric] for metric in METRICS}
            figures[variant]["ci95"] = {m: [row[f"{m}_low"], row[f"{m}_high"]] for m in METRICS}
        mine = self.selection[self.selection["classifier"] == name]
        figures["selected"] |= {
            "features": self.model.classifiers[name].features,
            "fold_share": dict(zip(mine["feature"], mine["fold_share"], strict=True)),
            "gain": self.gains.set_index("classifier").loc[name].to_dict(),
        }
        curve = self.curves[self.curves["classifier"] == name]
        return figures | {"search_error": curve["error"].tolist()}

    def _figures(self) -> dict[str, Any]:
        counts = self.used["class"].value_counts()
        return {
            "protocol": self.protocol,
            "optimistic": self.protocol == "paper",
            "search": self.search,
            "simulated": self.simulated,
            "classes": dict(zip(("negative", "positive"), self.classes, strict=True)),
            "n_epochs": self.n_epochs,
            "n_positive": counts[1],
            "n_negative": counts[0],
            "n_people": self.n_people,
            "majority_baseline": self.majority_baseline,
            "best": self.best,
            "above_chance": self.above_chance,
            "classifiers": {name: self._classifier(name) for name in self.model.classifiers},
            "left_out": self.left_out.to_dict("records"),
        }

    def headline(self) -> pd.DataFrame:
        def with_interval(value: float, low: float, high: float) -> str:
            return f"{value:.1f}" + (f" ({low:.0f}-{high:.0f})" if low <= high else "")

        rows = self.performance
        main = rows[[self.metric, f"{self.metric}_low", f"{self.metric}_high"]].to_numpy()
        table = {
            "Classifier": rows["classifier"].map(CLASSIFIERS),
            "Features": rows["n_features"].astype(str).where(rows["variant"] == "selected", "all"),
            f"{self.metric.split('_')[0].title()} % (CI)": [with_interval(*row) for row in main],
        }
        for title, metric in zip(("Acc", "F1", "Sens", "Spec", "AUC"), METRICS[1:], strict=True):
            if metric != self.metric:
                table[title] = rows[metric].map("{:.1f}".format)
        return pd.DataFrame(table)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "performance": self.performance,
            "selected-features": self.selection,
            "error-by-size": self.curves,
            "epochs": self.epochs,
            "left-out": self.left_out,
        }

    def files(self) -> dict[str, str | bytes]:
        return {PULSE.file_name: ppg_model_text(self.model)}
