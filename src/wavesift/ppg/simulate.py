"""Simulated pulse waves, and a simulated study with the design of Lu et al. (2020)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wavesift.errors import InputError
from wavesift.ppg.recording import Recording

#: Each planted effect, with the features that measure it. Within one they stand in for each other.
EFFECTS = {
    "faster pulse": ("Mean_HR", "Mean_NNI", "Mean_VVI", "Mean_PV"),
    "steeper rise": ("Mean_VP",),
}
#: Ratios such as CVNNI carry the mean interval too, but only together with another feature.
PLANTED = tuple(name for names in EFFECTS.values() for name in names)

_LEAD_IN, _TRIAL, _PAUSE = 60.0, 10.0, 4.0  # seconds
_SESSION = 120  # trials
_RATING_SHARES = np.array([0.38, 0.24, 0.23, 0.15])
_AROUSAL = np.array([0.0, 0.4, 0.9, 1.15])  # by rating
_INTERVAL_EFFECT, _RISE_EFFECT = -0.055, -0.0115  # seconds per unit of arousal


@dataclass(frozen=True, eq=False)
class SimulatedStudy:
    """The trials and recordings of a simulated study.

    Attributes
    ----------
    events : DataFrame
        A row per trial: ``recording``, ``subject``, ``onset`` in seconds and ``rating``.
    recordings : mapping of str to Recording
        The recordings by name. Each is generated when it is looked up, and is not kept.
    """

    events: pd.DataFrame
    recordings: Mapping[str, Recording]


def pulse_wave(
    beats: ArrayLike,
    rate: float,
    duration: float,
    *,
    rise: ArrayLike = 0.16,
    height: ArrayLike = 1.0,
    reflection: float = 0.35,
) -> np.ndarray:
    """A noise-free pulse wave with known beats.

    Parameters
    ----------
    beats : array_like
        When each pulse starts to rise, in seconds and in order.
    rate : float
        Samples per second.
    duration : float
        The length in seconds.
    rise, height : float or array_like
        Each pulse's time from foot to peak in seconds, and its size.
    reflection : float
        The size of the second, reflected wave relative to the first.

    Returns
    -------
    ndarray
        The samples.
    """
    starts = np.asarray(beats, dtype=float)
    rises, heights = np.broadcast_to(rise, starts.shape), np.broadcast_to(height, starts.shape)
    age = np.linspace(0, 12, 2401)  # in rise times
    first = np.where(age < 1, np.sin(np.pi / 2 * age) ** 2, 1 / np.cosh(1.3 * (age - 1)))
    second = reflection * np.exp(-(((age - 2.7) / 0.7) ** 2)) * np.minimum(age, 1)
    shape = first + second
    wave = np.zeros(round(duration * rate))
    for start, scale, size in zip(starts, rises, heights, strict=True):
        low = max(0, int(np.ceil(start * rate)))
        high = max(low, min(len(wave), int((start + 9 * scale) * rate)))
        wave[low:high] += size * np.interp(
            (np.arange(low, high) / rate - start) / scale, age, shape
        )
    return wave


def simulate_pulse(
    heart_rate: float | tuple[float, float] = 70.0,
    rate: float = 100.0,
    duration: float = 120.0,
    *,
    variability: float = 0.02,
    noise: float = 0.05,
    motion: float = 0.0,
    cadence: float = 165.0,
    random_state: int | None = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """A pulse wave with known beats, at rest or running, to try a detector on.

    Parameters
    ----------
    heart_rate : float or (float, float)
        Beats a minute, or their first and last value.
    rate, duration : float
        Samples per second, and the length in seconds.
    variability : float
        The relative scatter of the intervals. About 0.2 resembles atrial fibrillation.
    noise, motion : float
        The size of random noise, and of the artefact of each step, relative to the pulse.
        The arm's swing adds an artefact at half the cadence.
    cadence : float
        Steps a minute.
    random_state : int or None
        The seed.

    Returns
    -------
    signal : ndarray
        The samples.
    beats : ndarray
        When each pulse rises most steeply, in seconds.
    """
    rng = np.random.default_rng(random_state)
    ends = 60 / np.broadcast_to(heart_rate, 2)
    feet = [0.3]
    while feet[-1] < duration - 0.5:
        usual = np.interp(feet[-1], [0, duration], ends)
        feet.append(feet[-1] + usual * max(0.55, rng.lognormal(0, variability)))
    starts = np.array(feet[:-1])
    period = np.interp(starts, [0, duration], ends)
    filling = np.diff(starts, prepend=starts[:1] - ends[0]) / period  # an early beat is weak
    rise = np.minimum(0.16, 0.06 + 0.13 * period)
    wave = pulse_wave(
        starts, rate, duration, rise=rise, height=np.minimum(1.5 * filling - 0.5, 1.3)
    )
    time, size = np.arange(len(wave)) / rate, wave.std()
    steps = 2 * np.pi * np.cumsum(cadence / 60 * (1 + 0.012 * _drift(rng, time, 4))) / rate
    for multiple, share in ((0.5, rng.uniform(0.3, 1.3)), (1, 1), (1.5, 0.15), (2, 0.15)):
        swing = np.sin(multiple * steps + rng.uniform(0, 2 * np.pi))
        wave += motion * size * share * np.sqrt(2) * (1 + 0.25 * _drift(rng, time, 2)) * swing
    wave += size * (noise * (_drift(rng, time, 0.11) + _drift(rng, time, 0.4)) + np.sin(1.5 * time))
    return wave, starts + rise / 2


def _drift(rng: np.random.Generator, time: np.ndarray, seconds: float) -> np.ndarray:
    """Noise of about unit size that takes this long to change."""
    knots = np.arange(0, time[-1] + seconds, seconds)
    return np.interp(time, knots, rng.normal(size=len(knots)))


def simulate_study(
    n_people: int = 46,
    n_trials: int = 240,
    rate: float = 1000,
    effect: float = 1.0,
    random_state: int | None = 0,
) -> SimulatedStudy:
    """Simulate people who rate pictures from 0 to 3 while their finger pulse is recorded.

    Each trial lasts 10 s, and a recording holds up to 120 trials. People differ in heart rate,
    variability, breathing, pulse shape and how readily they give high ratings. A higher rating
    comes with a faster pulse and a steeper rise, which shows in the features of `PLANTED`.

    Parameters
    ----------
    n_people, n_trials : int
        The number of people, and of trials for each.
    rate : float
        The sampling rate in Hz.
    effect : float
        The strength of the planted effect. At 1, ratings of 2 and 3 can be told from 0 about
        70% of the time, as in the paper. At 0 the pulse says nothing about the rating.
    random_state : int or None
        The seed.

    Returns
    -------
    SimulatedStudy
        The table of ``events``, and the ``recordings`` by name.
    """
    if n_people < 1 or n_trials < 1:
        raise InputError(f"Cannot simulate {n_people} people x {n_trials} trials. Use 1 or more.")
    if not 25 <= rate <= 10_000:
        raise InputError(f"Cannot simulate a rate of {rate} Hz. Use 25 to 10000.")
    if not 0 <= effect <= 4:
        raise InputError(f"Cannot simulate an effect of {effect}. Use 0 to 4.")
    sessions, tables = {}, []
    for number, seed in enumerate(np.random.SeedSequence(random_state).spawn(n_people), 1):
        rng = np.random.default_rng(seed)
        person, subject = _Person.draw(rng), f"P{number:02d}"
        ratings = rng.choice(4, n_trials, p=rng.dirichlet(60 * _RATING_SHARES))
        for visit, first in enumerate(range(0, n_trials, _SESSION), 1):
            name, rated = f"{subject}_session{visit}", ratings[first : first + _SESSION]
            onsets = _LEAD_IN + (_TRIAL + _PAUSE) * np.arange(len(rated))
            sessions[name] = _Session(person, onsets, effect * _AROUSAL[rated], seed.spawn(1)[0])
            columns = {"recording": name, "subject": subject, "onset": onsets, "rating": rated}
            tables.append(pd.DataFrame(columns))
    return SimulatedStudy(pd.concat(tables, ignore_index=True), _Recordings(sessions, rate))


@dataclass(frozen=True)
class _Person:
    """Times are in seconds, and `breathing` in Hz."""

    interval: float
    variability: float
    breathing: float
    rise: float
    reflection: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "_Person":
        return cls(
            interval=rng.normal(0.86, 0.05),
            variability=0.025 * rng.lognormal(0, 0.3),
            breathing=rng.uniform(0.2, 0.32),
            rise=rng.normal(0.16, 0.008),
            reflection=rng.uniform(0.2, 0.45),
        )


@dataclass(frozen=True, eq=False)
class _Session:
    person: _Person
    onsets: np.ndarray
    arousal: np.ndarray
    seed: np.random.SeedSequence

    def signal(self, rate: float) -> np.ndarray:
        rng, person = np.random.default_rng(self.seed), self.person
        duration = self.onsets[-1] + _TRIAL + _PAUSE
        time = np.arange(0, duration + 2, 0.1)

        drift = partial(_drift, rng, time)

        def by_trial(resting: float, change: float, scatter: float) -> np.ndarray:
            levels = resting + change * self.arousal + rng.normal(0, scatter, len(self.onsets))
            knots = np.add.outer(self.onsets, [0, _TRIAL]).ravel()
            return np.interp(time, knots, np.repeat(levels, 2))

        breath = np.sin(2 * np.pi * 0.1 * np.cumsum(person.breathing * (1 + 0.15 * drift(8))))
        interval = by_trial(person.interval, _INTERVAL_EFFECT, 0.045)
        interval += person.variability * (breath * (1 + 0.3 * drift(10)) + drift(4) + drift(1) / 2)
        phase = np.cumsum(0.1 / np.maximum(interval, 0.35))
        beats = np.interp(np.arange(1, phase[-1]), phase, time)
        rise = np.interp(beats, time, by_trial(person.rise, _RISE_EFFECT, 0.011))
        height = np.interp(beats, time, 1 + 0.08 * breath + 0.1 * drift(30))
        wave = pulse_wave(
            beats, rate, duration, rise=rise, height=height, reflection=person.reflection
        )
        clock = np.arange(len(wave)) / rate
        wave += np.interp(clock, time, 0.15 * breath + 0.5 * drift(12))
        if rate > 100:
            wave += 0.02 * np.sin(2 * np.pi * 50 * clock)  # mains hum
        return wave + rng.normal(0, 0.001 * np.sqrt(rate), len(wave))


class _Recordings(Mapping[str, Recording]):
    def __init__(self, sessions: dict[str, _Session], rate: float) -> None:
        self._sessions, self._rate = sessions, float(rate)

    def __getitem__(self, name: str) -> Recording:
        return Recording(self._sessions[name].signal(self._rate), self._rate, name, "PPG")

    def __contains__(self, name: object) -> bool:
        return name in self._sessions

    def __iter__(self) -> Iterator[str]:
        return iter(self._sessions)

    def __len__(self) -> int:
        return len(self._sessions)
