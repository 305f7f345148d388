"""A PPG model as a JSON file of plain numbers. Loading one runs no code from it."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavesift import __version__
from wavesift.errors import InputError
from wavesift.io import limits
from wavesift.io.output import plain
from wavesift.ppg.features import FEATURES
from wavesift.ppg.model import Classifier, PPGModel
from wavesift.ppg.scaling import Scaling

FILE_NAME = "ppg-model.json"
FORMAT, FORMAT_VERSION = "wavesift-ppg-model", 1
_MAX_BYTES = 500 * 10**6


def ppg_model_text(model: PPGModel) -> str:
    """The content of a model's file."""
    classifiers = {
        name: plain({"features": each.features} | vars(each.scaling)) | {"rule": each.rule}
        for name, each in model.classifiers.items()
    }
    content = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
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
    file = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    advice = f"Give the {FILE_NAME} that `wavesift ppg study` wrote."
    limits.check_file(file, _MAX_BYTES)
    try:
        with limits.reading(file):
            content = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not a model, or a damaged one ({error}). {advice}") from error
    kind = content.get("format") if isinstance(content, dict) else None
    if kind != FORMAT:
        if str(kind).endswith("model"):
            raise InputError(f"{file}: a model for spectra. Apply it with `wavesift predict`.")
        raise InputError(f"{file}: not a PPG model. {advice}")
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{file}: the model has format version {content.get('format_version')}, and this "
            f"wavesift reads version {FORMAT_VERSION}. Upgrade wavesift."
        )
    try:
        with np.errstate(all="ignore"):
            return _build(content)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{file}: the model is damaged ({error!r}). {advice}") from error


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
