"""Chains of preprocessing steps: their text, their fit, and their plain-data form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from wavesift.columns import name_key
from wavesift.engine.axis import gap_starts
from wavesift.errors import InputError, suggest
from wavesift.spectra.blanks import Blanks
from wavesift.spectra.data import Spectra
from wavesift.spectra.predictors import finite_array
from wavesift.spectra.steps import ALIASES, KINDS, Kind, problem_with


@dataclass(frozen=True)
class Step:
    """A step's name, and a value for each of its settings."""

    name: str
    items: tuple[tuple[str, Any], ...]

    @property
    def kind(self) -> Kind:
        """What the step does."""
        return KINDS[self.name]

    @property
    def settings(self) -> dict[str, Any]:
        """The settings by name."""
        return dict(self.items)

    @property
    def converts_light(self) -> bool:
        """Whether the step takes a transmittance or a reflectance."""
        return "scale" in self.settings

    def __str__(self) -> str:
        changed = [(key, value) for key, value in self.items if value != self.kind.defaults[key]]
        return self.name + "".join(f":{key}={value}" for key, value in changed)


@dataclass(frozen=True)
class Chain:
    """Preprocessing steps in order, as `parse_steps` makes them. `str` gives their text."""

    steps: tuple[Step, ...] = ()
    blanks: Blanks | None = None

    def __str__(self) -> str:
        return ",".join(map(str, self.steps)) or "none"

    def __bool__(self) -> bool:
        return bool(self.steps)

    @property
    def _blank(self) -> dict[str, Any]:
        return next((step.settings for step in self.steps if step.name == "blank"), {})

    def bind(self, spectra: Spectra, target: str | None = None) -> Self:
        """Take the blanks from all the spectra, before any rows are dropped or split off.

        Blanks may not be chosen by the `target` column, which is unknown for new samples.
        """
        if not (blank := self._blank):
            return self
        if target and name_key(target) in (name_key(blank["column"]), name_key(blank["by"])):
            raise InputError(
                f"--preprocess: a blank cannot be chosen by the target, '{target}', which is "
                "unknown for new samples. Name it by its id (blank:PBS) or by another column."
            )
        return replace(self, blanks=Blanks.find(spectra, **blank))

    def fit(self, spectra: Spectra) -> "FittedChain":
        """Learn what the steps need from the training spectra."""
        starts = np.flatnonzero(gap_starts(spectra.axis)).tolist()
        blanks = (self if self.blanks else self.bind(spectra)).blanks
        chain = replace(self, blanks=blanks and blanks.on_axis(spectra.axis))
        fitted = FittedChain(chain, (*starts, len(spectra.axis)), ())
        for position, step in enumerate(self.steps):
            _check_applies(step, spectra, int(np.diff(fitted.bounds).max()), position)
            state = step.kind.learn(fitted.transform(spectra)) if step.kind.learn else None
            fitted = replace(fitted, states=(*fitted.states, state))
        return fitted


def _check_applies(step: Step, spectra: Spectra, longest: int, position: int) -> None:
    if step.settings.get("window", 0) > longest:
        raise InputError(
            f"--preprocess {step}: a window of {step.settings['window']} points does not fit in "
            f"{spectra.origin}, whose axis has at most {longest} in a row. Use a smaller one."
        )
    if step.converts_light and position == 0 and spectra.quantity == "absorbance":
        raise InputError(
            f"--preprocess {step}: {spectra.origin} is in absorbance already. Leave the step out."
        )


@dataclass(frozen=True, eq=False)
class FittedChain:
    """A chain that is ready to transform spectra on the axis of its fit.

    Attributes
    ----------
    chain : Chain
    bounds : tuple of int
        The first column of each stretch of the axis, and lastly the number of columns.
    states : tuple
        What each step learned, or None.
    """

    chain: Chain
    bounds: tuple[int, ...]
    states: tuple[np.ndarray | None, ...]

    def __str__(self) -> str:
        return str(self.chain)

    def transform(self, spectra: Spectra) -> np.ndarray:
        """The preprocessed values, in the same shape. With no steps, they are not copied."""
        values = spectra.values
        if values.shape[1] != self.bounds[-1]:
            raise InputError(
                f"{spectra.origin}: {values.shape[1]} wavelengths, but the preprocessing was "
                f"fitted on {self.bounds[-1]}."
            )
        if not len(values):
            return values
        done = list(zip(self.chain.steps, self.states, strict=False))  # all, once the fit is over
        for position, (step, state) in enumerate(done):
            if step.name == "blank":
                values = step.kind.apply(values, self._blanks_for(spectra, done[:position]))
            else:
                values = self._apply(step, state, values)
        return values

    def _apply(self, step: Step, state: np.ndarray | None, values: np.ndarray) -> np.ndarray:
        settings = step.settings | ({} if state is None else {"state": state})
        if step.kind.reach in ("point", "all"):
            return step.kind.apply(values, **settings)
        parts = [step.kind.apply(values[:, part], **settings) for part in self._stretches()]
        return np.hstack(parts)

    def _blanks_for(self, spectra: Spectra, before: list[tuple[Step, Any]]) -> np.ndarray:
        """Each spectrum's mean blank, after the steps that come before the subtraction."""
        assert self.chain.blanks is not None
        groups, codes = self.chain.blanks.serving(spectra, **self.chain._blank)
        values = np.vstack(groups)
        for step, state in before:
            values = self._apply(step, state, values)
        parts = np.split(values, np.cumsum([len(group) for group in groups])[:-1])
        return np.array([part.mean(axis=0) for part in parts])[codes]

    def _stretches(self) -> Iterator[slice]:
        return (slice(start, stop) for start, stop in pairwise(self.bounds))

    def needs(self, mask: np.ndarray) -> np.ndarray:
        """The raw columns that must be measured to compute the columns in `mask`."""
        needed = np.array(mask, dtype=bool)
        for step in reversed(self.chain.steps):
            if step.kind.reach == "all":
                needed[:] = needed.any()
            elif step.kind.reach != "point":
                for part in self._stretches():
                    needed[part] = _widen(needed[part], step.settings.get("window", len(needed)))
        return needed

    def to_data(self) -> dict[str, Any]:
        """The fitted chain in JSON's types."""
        steps = [
            {"name": step.name, "settings": step.settings}
            | ({} if state is None else {"state": state.tolist()})
            for step, state in zip(self.chain.steps, self.states, strict=True)
        ]
        data: dict[str, Any] = {"steps": steps, "bounds": list(self.bounds)}
        if blanks := self.chain.blanks:
            data["blanks"] = {"groups": list(blanks.groups), "values": blanks.values.tolist()}
        return data

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """Restore what `to_data` gave. Anything else raises `InputError`."""
        try:
            bounds = tuple(data["bounds"])
            whole = all(type(bound) is int for bound in bounds)
            if not whole or len(bounds) < 2 or bounds[0] or min(np.diff(bounds)) < 1:
                raise ValueError("the bounds do not rise from 0")
            steps, states = [], []
            for item in list.copy(data["steps"]):
                steps.append(step := _make_step(item["name"], item["settings"]))
                if set(item["settings"]) != set(step.settings):
                    raise ValueError(f"{step.name} lacks a setting")
                size = bounds[-1] if step.name == "msc" else 1
                states.append(_finite(item["state"], (size,)) if step.kind.learn else None)
            chain = _make_chain(steps)
            if chain._blank:
                groups = tuple(map(str, data["blanks"]["groups"]))
                values = _finite(data["blanks"]["values"], (len(groups), bounds[-1]))
                chain = replace(chain, blanks=Blanks(values, groups))
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"the preprocessing is damaged ({error})") from error
        return cls(chain, bounds, tuple(states))


def _widen(mask: np.ndarray, window: int) -> np.ndarray:
    """The columns in the window of any marked one. At the ends, a window is moved inwards."""
    window = min(window, len(mask))
    first = (np.flatnonzero(mask) - window // 2).clip(0, len(mask) - window)
    edges = np.bincount(first, minlength=len(mask) + 1)
    edges -= np.bincount(first + window, minlength=len(mask) + 1)
    return np.cumsum(edges[:-1]) > 0


def _finite(data: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = finite_array(data, "a step's state")
    if values.shape != shape or (shape == (1,) and not values[0]):
        raise ValueError(f"expected numbers in the shape {shape}")
    return values


def parse_steps(text: str) -> Chain:
    """Read a chain such as ``"snv,d1:window=15"``.

    Commas separate steps, and colons their settings. The first setting may go without its name,
    as in ``d1:15``. ``"none"`` and ``""`` are the empty chain.
    """
    steps = []
    try:
        for part in filter(None, map(str.strip, text.split(","))):
            name, *words = map(str.strip, part.split(":"))
            if (name := name.casefold().replace("_", "-")) != "none":
                pairs = [word.split("=", 1) if "=" in word else ("", word) for word in words]
                given = {key.strip().casefold(): value.strip() for key, value in pairs}
                if len(given) < len(pairs):
                    raise InputError(f"{part}: name each setting once, as in d1:15:order=3.")
                steps.append(_make_step(ALIASES.get(name, name), given))
        return _make_chain(steps)
    except InputError as error:
        raise InputError(f"--preprocess: {error}") from None


def _make_step(name: str, given: Mapping[str, Any]) -> Step:
    if name not in KINDS:
        raise InputError(f"there is no step '{name}'. {suggest(name, [*KINDS, *ALIASES])}")
    settings = dict(KINDS[name].defaults)
    for key, value in given.items():
        key = key or next(iter(settings), value)
        if key not in settings:
            raise InputError(f"{name} has no setting '{key}'. {suggest(key, settings)}")
        try:
            settings[key] = type(settings[key])(str(value))
        except ValueError:
            number = "a whole number" if isinstance(settings[key], int) else "a number"
            raise InputError(f"{name}: {key} must be {number}, not '{value}'.") from None
    if problem := problem_with(name, settings):
        raise InputError(f"{name}: {problem}.")
    return Step(name, tuple(settings.items()))


def _make_chain(steps: list[Step]) -> Chain:
    if sum(step.name == "blank" for step in steps) > 1:
        raise InputError("only one blank can be subtracted.")
    return Chain(tuple(steps))


#: The chains among which `--preprocess auto` chooses, simplest first.
AUTO_CHAINS = tuple(map(parse_steps, ["none", "snv", "d1", "snv,d1", "d2", "snv,detrend"]))
