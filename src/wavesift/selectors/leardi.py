"""One run of Leardi's genetic algorithm, as a chain.

A chromosome is a row: its size, its key, then its sorted genes. Rows up to `POPULATION` are
the population; the rest are scratch.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from wavesift.engine.jit import kernel
from wavesift.engine.kernels.chains import cover, insert, subset_loss

POPULATION, MAX_GENES, MEAN_GENES = 30, 30, 5
CHILD, SIBLING, TRIAL, ROWS = range(POPULATION, POPULATION + 4)
SIZE, KEY, GENES = range(3)
#: Draws that give nothing new before a run gives up. A short axis has few chromosomes.
_ATTEMPTS = 300
_STEPWISE_EVERY = 100
Array = np.ndarray


@register_jitable(_nrt=False)
def _copy(source: Array, target: Array) -> None:
    for k in range(GENES + source[SIZE]):
        target[k] = source[k]


@register_jitable(_nrt=False)
def _toggle(row: Array, gene: int, codes: Array) -> None:
    """Add a gene, or remove it if it is there."""
    genes, size = row[GENES:], row[SIZE]
    row[KEY] ^= codes[gene]
    for k in range(size):
        if genes[k] == gene:
            for later in range(k + 1, size):
                genes[later - 1] = genes[later]
            row[SIZE] -= 1
            return
    insert(genes, size, gene)
    row[SIZE] += 1


@register_jitable(_nrt=False)
def _holds(row: Array, gene: int) -> bool:
    found = False
    for k in range(row[SIZE]):
        found |= row[GENES + k] == gene
    return found


@register_jitable(_nrt=False)
def _within(part: Array, whole: Array) -> bool:
    if not 0 < part[SIZE] <= whole[SIZE]:
        return False
    k = 0
    while k < part[SIZE] and _holds(whole, part[GENES + k]):
        k += 1
    return k == part[SIZE]


@register_jitable(_nrt=False)
def _is_new(row: Array, seen: Array, count: int) -> bool:
    known = False
    for k in range(count):
        known |= seen[k] == row[KEY]
    return 0 < row[SIZE] <= MAX_GENES and not known


@register_jitable(_nrt=False)
def _offer(rows: Array, fitness: Array, treated: Array, new: int, value: float) -> int:
    """Apply the subset rule to a newcomer, and evict the worst unprotected member for it."""
    worst = -1
    for member in range(POPULATION):
        if _within(rows[member], rows[new]) and not value > fitness[member]:
            return -1
        if worst < 0 or fitness[member] < fitness[worst]:
            rival = 0  # a member is protected unless one that is no larger is fitter
            while rival < POPULATION and not (
                rows[rival, SIZE] <= rows[member, SIZE] and fitness[rival] > fitness[member]
            ):
                rival += 1
            if rival < POPULATION or fitness[member] == 0:
                worst = member
    if worst < 0 or not (value > fitness[worst] or rows[worst, SIZE] == 0):
        return -1
    for member in range(POPULATION):
        if fitness[member] <= value and _within(rows[new], rows[member]):
            fitness[member] = 0.0
    _copy(rows[new], rows[worst])
    fitness[worst], treated[worst] = value, 0
    return worst


@register_jitable(_nrt=False)
def _parent(fitness: Array, barred: int, chance: float) -> int:
    """A member drawn in proportion to fitness, or uniformly if none has any."""
    total = 0.0
    for member in range(POPULATION):
        total += (fitness[member] + 1e-12) * (member != barred)
    left, member = chance * total, -1
    while left >= 0 and member < POPULATION - 1:
        member += 1
        left -= (fitness[member] + 1e-12) * (member != barred)
    return member


@register_jitable(_nrt=False)
def _fittest(fitness: Array, treated: Array) -> int:
    best = 0
    for member in range(POPULATION):
        if fitness[member] - 2 * treated[member] > fitness[best] - 2 * treated[best]:
            best = member
    return best


@register_jitable
def _fitness(handle: Any, row: Array, bounds: Array, columns: Array, null_loss: float) -> float:
    """The share of the variance that a chromosome explains in cross-validation."""
    loss = subset_loss(handle, columns[: cover(row[GENES:], row[SIZE], bounds, columns)])
    return max(0.0, 1 - (loss / null_loss) ** 2)


@register_jitable
def _breed(rng: np.random.Generator, rows: Array, fitness: Array, codes: Array) -> None:
    """Cross two parents into CHILD and SIBLING."""
    mother = _parent(fitness, -1, rng.random())
    father = _parent(fitness, mother, rng.random())
    _copy(rows[mother], rows[CHILD])
    _copy(rows[father], rows[SIBLING])
    for one, other in ((mother, father), (father, mother)):
        for k in range(rows[one, SIZE]):
            gene = rows[one, GENES + k]
            if not _holds(rows[other], gene) and rng.random() < 0.5:
                _toggle(rows[CHILD], gene, codes)
                _toggle(rows[SIBLING], gene, codes)


@register_jitable
def _mutate(rng: np.random.Generator, row: Array, codes: Array, rate: float) -> None:
    """Flip each gene with a small chance, skipping from one flip to the next."""
    position = -1.0
    while rate > 0 and row[SIZE] <= 2 * MAX_GENES:
        position += 1 + np.floor(np.log1p(-rng.random()) / np.log1p(-rate))
        if position >= len(codes):
            return
        _toggle(row, int(position), codes)


@register_jitable
def _draw(rng: np.random.Generator, row: Array, codes: Array, hazards: Array) -> None:
    """Give each gene its own chance to be in a new chromosome, skipping from hit to hit."""
    row[SIZE] = row[KEY] = 0
    gene, level = 0, 0.0
    while row[SIZE] <= MAX_GENES:
        level -= np.log1p(-rng.random())
        while gene < len(hazards) and hazards[gene] <= level:
            gene += 1
        if gene == len(hazards):
            return
        _toggle(row, gene, codes)
        level = hazards[gene]


@register_jitable
def _eliminate(handle: Any, genes: Any, null_loss: float, room: Any) -> int:
    """Strip genes from the fittest untreated member while its fitness does not fall."""
    (bounds, codes, _), (rows, fitness, treated, _, columns) = genes, room
    member, best, trial, spent = _fittest(fitness, treated), rows[CHILD], rows[TRIAL], 0
    treated[member], value = 1, fitness[member]
    _copy(rows[member], best)
    while best[SIZE] > 1:
        drop, highest = 0, -1.0
        for k in range(best[SIZE]):
            _copy(best, trial)
            _toggle(trial, best[GENES + k], codes)
            gain = _fitness(handle, trial, bounds, columns, null_loss)
            if gain > highest:
                drop, highest = best[GENES + k], gain
        spent += best[SIZE]
        if highest < value:
            break
        _toggle(best, drop, codes)
        value = highest
    place = _offer(rows, fitness, treated, CHILD, value)
    if place >= 0:
        treated[place] = 1
    return spent


@kernel
def evolve(
    handle: Any,
    rng: np.random.Generator,
    genes: tuple[Array, Array, Array],
    settings: tuple[int, float, float],
    room: tuple[Array, Array, Array, Array, Array],
) -> None:
    """Spend a budget of evaluations on an empty population.

    `genes` is (their column bounds, a random code for each, the running sum of -log(1 - chance
    to start in a chromosome)). `settings` is (budget, mutation rate, loss of knowing nothing).
    `room` is (chromosomes, their fitness, which were stripped, keys seen, room for columns).
    """
    (bounds, codes, hazards), (budget, mutation, null_loss) = genes, settings
    rows, fitness, treated, seen, columns = room
    spent = count = failures = 0
    new, stepwise, running = SIBLING, _STEPWISE_EVERY, True
    while running:
        if count < POPULATION and failures < _ATTEMPTS // 2:
            _draw(rng, rows[new], codes, hazards)
        else:
            new = CHILD if new == SIBLING else SIBLING
            if new == CHILD:
                _breed(rng, rows, fitness, codes)
            _mutate(rng, rows[new], codes, mutation)
        failures += 1
        if _is_new(rows[new], seen, count):
            seen[count], count, spent, failures = rows[new, KEY], count + 1, spent + 1, 0
            value = _fitness(handle, rows[new], bounds, columns, null_loss)
            _offer(rows, fitness, treated, new, value)
        if spent >= min(stepwise, budget) or failures >= _ATTEMPTS:
            spent += _eliminate(handle, genes, null_loss, room)
            stepwise += _STEPWISE_EVERY
            running = spent < budget and failures < _ATTEMPTS
