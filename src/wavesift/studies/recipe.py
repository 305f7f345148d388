"""A recipe: everything between raw spectra and a prediction, before it has seen any data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from wavesift.engine.folds import MonteCarloCV
from wavesift.engine.models import FULL_CAP, ComponentModel
from wavesift.errors import InputError, suggest
from wavesift.selectors.base import Selector
from wavesift.selectors.table import METHODS, find_method
from wavesift.spectra.data import Spectra
from wavesift.spectra.predictors import MODELS, make_estimator
from wavesift.spectra.preprocess import AUTO_CHAINS, Chain, parse_steps
from wavesift.studies.setup import Setup
from wavesift.studies.task import Task

#: Settings of a selector that the study's own options decide.
_RESERVED = ("estimator", "task", "random_state", "n_jobs")


@dataclass(frozen=True, eq=False, kw_only=True)
class Recipe:
    """A method with its settings, the preprocessing to choose from, and the final model.

    Attributes
    ----------
    name : str
        The method's name in the table.
    columns : ndarray of shape (p,)
        The part of the axis that it sees.
    final : dict
        Settings of the final model that differ from the search's.
    """

    name: str
    selector: Selector
    chains: tuple[Chain, ...]
    columns: np.ndarray
    final: dict[str, Any]

    @property
    def is_linear(self) -> bool:
        return isinstance(self.selector.final_model(), ComponentModel)

    def baseline(self, cap: int | None) -> "Recipe":
        """The same without selection. A range that was only refitted is set against everything."""
        kept = {key: getattr(self.selector, key) for key in ("cv", "scale", "estimator", "task")}
        selector = METHODS["full"].selector(cap or FULL_CAP, **kept)
        columns = np.ones_like(self.columns) if self.name == "full" else self.columns
        return replace(self, name="full", selector=selector, columns=columns)


def setting_names(name: str) -> list[str]:
    """The settings that a user may give a method."""
    return [key for key in METHODS[name].selector().get_params(deep=False) if key not in _RESERVED]


def parse_settings(pairs: list[str]) -> dict[str, Any]:
    """Read KEY=VALUE texts. A value is a number, true, false, none or a word."""
    settings = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not (key and equals and text):
            raise InputError(f"'{pair}' is not a setting. Write KEY=VALUE, as in n_intervals=20.")
        settings[key.casefold().replace("-", "_")] = _value(text)
    return settings


def _value(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False, "none": None}.get(text.casefold(), text.casefold())


def make_chains(spectra: Spectra, target: str, text: str) -> tuple[Chain, ...]:
    """The preprocessing to choose from. `spectra` holds every row, blanks included."""
    if text.strip().casefold() == "auto":
        return AUTO_CHAINS
    return (parse_steps(text).bind(spectra, target=target),)


def make_recipe(
    method: str,
    settings: Mapping[str, Any],
    task: Task,
    chains: tuple[Chain, ...],
    setup: Setup,
    seed: int,
) -> Recipe:
    """Combine a method's settings with the study's options, and check them."""
    name = find_method(method)
    for key in settings.keys() - set(known := setting_names(name)):
        raise InputError(f"Method '{name}' has no setting '{key}'. {suggest(key, known)}")
    model = _model_name(setup, task)
    shared: dict[str, Any] = {"cv": setup.folds, "max_variables": setup.max_variables}
    shared["task"] = "classification" if task.classes else "regression"
    if setup.components is not None and setup.max_components is not None:
        raise InputError("Give either --components or --max-components.")
    if setup.components is not None:
        shared |= {"max_components": setup.components, "rule": "fixed"}
    elif setup.max_components is not None:
        shared["max_components"] = setup.max_components
    selector = METHODS[name].selector(
        estimator=make_estimator(model, seed), **shared | dict(settings)
    )
    final: dict[str, Any] = {"rule": setup.rule} if setup.rule else {}
    if setup.mccv is not None:
        final["cv"] = MonteCarloCV(setup.mccv, random_state=seed)
    try:
        selector.check_settings()
        clone(selector).set_params(rule=setup.rule or "min").check_settings()
    except InputError as error:
        raise InputError(f"Method '{name}': {error}") from None
    return Recipe(name=name, selector=selector, chains=chains, columns=task.allowed, final=final)


def _model_name(setup: Setup, task: Task) -> str:
    model = setup.model.casefold()
    if model not in MODELS:
        raise InputError(f"There is no model '{model}'. {suggest(model, MODELS)}")
    if task.classes and model != "pls":
        raise InputError(f"Classes are modelled by PLS-DA. Leave out --model {model}.")
    counted = (setup.components, setup.max_components, setup.rule, setup.mccv)
    if model in ("svr", "rf") and any(option is not None for option in counted):
        raise InputError(
            f"--model {model} has no components. Leave out --components, --max-components, "
            "--rule and --mccv."
        )
    return model
