"""model.json: a calibration as plain data. Loading one runs no code from it."""

from pathlib import Path
from typing import Any

import numpy as np

from wavesift import __version__
from wavesift.engine.axis import is_monotonic, locate
from wavesift.io.output import json_text, write_files
from wavesift.io.stored import SPECTRA
from wavesift.spectra.bands import REACH, Bands
from wavesift.spectra.model import Model
from wavesift.spectra.predictors import PREDICTORS, finite_array, predictor_from
from wavesift.spectra.preprocess import FittedChain
from wavesift.spectra.screening import Screen


def model_text(model: Model) -> str:
    """The content of a model's file."""
    kind = next(name for name, kind in PREDICTORS.items() if isinstance(model.predictor, kind))
    return json_text(
        {
            **SPECTRA.stamp,
            "wavesift": __version__,
            **{name: getattr(model, name) for name in ("target", "method", "unit", "quantity")},
            "classes": model.classes,
            "intervals": model.intervals,
            "selected": model.selected,
            **({"bands": vars(model.bands)} if model.bands else {}),
            "kind": kind,
            **vars(model.predictor),
            "half_width": model.half_width,
            "preprocessing": model.chain.to_data(),
            "axis": model.axis,
            "screens": {name: vars(screen) for name, screen in model.screens.items()},
        }
    )


def save_model(model: Model, path: str | Path) -> None:
    """Write a model to a JSON file, whole or not at all."""
    write_files({Path(path): model_text(model)})


def load_model(path: str | Path) -> Model:
    """Read a model that `select`, `compare` or `design` saved.

    Parameters
    ----------
    path : str or Path
        A `model.json`, or the folder that holds it.
    """
    return SPECTRA.load(path, _restore)


def _restore(data: dict[str, Any]) -> Model:
    axis, selected = (finite_array(data[name], name) for name in ("axis", "selected"))
    if axis.ndim != 1 or not is_monotonic(axis):
        raise ValueError("the axis is out of order")
    bands = _bands(data["bands"], axis) if "bands" in data else None
    classes = tuple(map(str, data["classes"]))
    model = Model(
        **{name: _text(data, name) for name in ("target", "method", "unit", "quantity")},
        axis=axis,
        mask=bands.mask(axis) if bands else _mask(selected, axis),
        bands=bands,
        chain=FittedChain.from_data(data["preprocessing"]),
        predictor=predictor_from(data),
        classes=classes,
        half_width=None if classes else abs(float(finite_array(data["half_width"], "half_width"))),
        screens={name: _screen(fields) for name, fields in data["screens"].items()},
    )
    _check_sizes(model)
    return model


def _text(data: dict[str, Any], name: str) -> Any:
    if not isinstance(data[name], str):
        raise ValueError(f"'{name}' is not text")
    return data[name]


def _mask(selected: np.ndarray, axis: np.ndarray) -> np.ndarray:
    columns = locate(selected, axis)
    if not selected.size or columns.min() < 0 or (np.diff(columns) <= 0).any():
        raise ValueError("the selected values do not follow the axis")
    return np.isin(np.arange(len(axis)), columns)


def _bands(data: dict[str, Any], axis: np.ndarray) -> Bands:
    centres, widths = (finite_array(data[name], name) for name in ("centres", "widths"))
    if centres.ndim != 1 or centres.shape != widths.shape or data["shape"] not in REACH:
        raise ValueError("its bands need a known shape, and a width for each centre")
    bands = Bands(centres, widths, data["shape"], tuple(map(str, data["parts"])))
    if widths.min() <= 0 or not bands.fit_in(np.array([[axis.min(), axis.max()]])).all():
        raise ValueError("a band has no width, or lies outside the axis")
    return bands


def _screen(data: dict[str, Any]) -> Screen:
    fields: dict[str, Any] = {
        name: finite_array(data[name], name) for name in Screen.__dataclass_fields__
    }
    if min(fields["unit"], fields["spreads"].min(), fields["limits"].min()) <= 0:
        raise ValueError("an outlier limit is not positive")
    fields["unit"] = float(fields["unit"])
    return Screen(**fields)


def _check_sizes(model: Model) -> None:
    """Try each part on a blank spectrum, so that a mismatch shows now and not in use."""
    blank = np.zeros((2, model.selected.size))
    try:
        fits = model.predictor(blank).shape == ((2, len(model.classes)) if model.classes else (2,))
        fits &= model.screens["selected"].ratios(blank).shape == (2, 2)
        if "spectrum" in model.screens:
            model.screens["spectrum"].ratios(np.zeros((2, model.axis.size)))
    except (ValueError, IndexError):
        fits = False
    if not fits or model.chain.bounds[-1] != model.axis.size:
        raise ValueError("its coefficients, limits and wavelengths do not match in number")
