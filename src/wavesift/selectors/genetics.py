"""The operators of a bit-string genetic algorithm, at the defaults of MATLAB's."""

import numpy as np

from wavesift.selectors.population import elite, repair

_ELITE_SHARE, _CROSSOVER_SHARE = 0.05, 0.8


def first_generation(size: int, p: int, density: float, rng: np.random.Generator) -> np.ndarray:
    """Chromosomes whose bits are each set with the chance `density`. None is empty."""
    population = rng.random((size, p), dtype=np.float32) < density
    repair(population, np.arange(p), 1, rng)
    return population


def _coin_flips(rows: int, p: int, rng: np.random.Generator) -> np.ndarray:
    packed = rng.integers(0, 2**64, (rows, -(-p // 64)), dtype=np.uint64).view(np.uint8)
    return np.unpackbits(packed, axis=1, count=p).view(bool)


def next_generation(
    population: np.ndarray,
    unfitness: np.ndarray,
    mutation: float,
    density: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """The best 5% as they are; of the rest, 80% by uniform crossover and 20% by mutation.

    Parents are drawn by stochastic universal sampling, with weight 1 / sqrt(rank). Mutation
    draws bits anew, which keeps their `density`. At one half, it flips the share `mutation`.
    """
    size, p = population.shape
    order = elite(unfitness, 1.0)
    n_elite = int(np.ceil(_ELITE_SHARE * size))
    n_crossed = round(_CROSSOVER_SHARE * (size - n_elite))
    n_parents = size - n_elite + n_crossed
    wheel = np.cumsum(1 / np.sqrt(np.arange(1, size + 1)))
    pointers = (rng.random() + np.arange(n_parents)) * wheel[-1] / n_parents
    parents = order[rng.permutation(np.searchsorted(wheel, pointers).clip(max=size - 1))]
    children = population[np.concatenate([order[:n_elite], parents[n_crossed:]])]
    crossed, mutated = children[n_elite : n_elite + n_crossed], children[n_elite + n_crossed :]
    crossed ^= (crossed ^ population[parents[:n_crossed]]) & _coin_flips(n_crossed, p, rng)
    if mutated.size:
        redrawn = rng.integers(0, mutated.size, rng.binomial(mutated.size, 2 * mutation))
        mutated.reshape(-1)[redrawn] = rng.random(len(redrawn)) < density
    repair(children, np.arange(p), 1, rng)
    return children
