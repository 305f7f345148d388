"""A PPG model as a JSON file of plain numbers. Loading one runs no code from it."""

import json
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from wavesift import __version__
from wavesift.io.output import plain
from wavesift.io.stored import PULSE
from wavesift.ppg.features import FEATURES
from wavesift.ppg.model import Classifier, PPGModel
from wavesift.ppg.scaling import Scaling


def ppg_model_text(model: PPGModel) -> str:
    """The content of a model's file."""
    classifiers = {
        name: plain({"features": each.features} | vars(each.scaling)) | {"rule": each.rule}
        for name, each in model.classifiers.items()
    }
    content = {
        **PULSE.stamp,
        "wavesift_version": __version__,
        "classes": model.classes,
        "length": model.length,
        "cleaning": model.cleaning,
        "default": model.default,
        "classifiers": classifiers,
    }
    return json.dumps(content, separators=(",", ":"), allow_nan=False) + "\n"


def load_ppg_model(path: str | PathLike[str]) -> PPGModel:
    """Load the model that a PPG study saved.

    Parameters
    ----------
    path : path
        A study's ``ppg-model.json``, or the folder that holds it.

    Returns
    -------
    PPGModel
    """
    return PULSE.load(path, _build)


def _build(content: dict[str, Any]) -> PPGModel:
    classifiers = {}
    for name, saved in content["classifiers"].items():
        low, high = (np.array(saved[key], dtype=float) for key in ("low", "high"))
        if not low.shape == high.shape == (len(saved["features"]),) or not (low <= high).all():
            raise ValueError(f"the limits of {name} do not fit its features")
        classifiers[name] = Classifier(list(saved["features"]), Scaling(low, high), saved["rule"])
        trial = classifiers[name].score(pd.DataFrame(0.0, index=[0], columns=FEATURES))
        if trial.shape != (1,) or not np.isfinite(trial).all():
            raise ValueError(f"the rule of {name} gives no score")
    negative, positive = map(str, content["classes"])
    length, cleaning, default = float(content["length"]), content["cleaning"], content["default"]
    if default not in classifiers or cleaning not in ("default", "paper") or not 0 < length < 1e6:
        raise ValueError("its settings are impossible")
    return PPGModel(classifiers, default, (negative, positive), length, cleaning)
