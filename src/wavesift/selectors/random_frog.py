"""Random frog."""

from wavesift.engine.models import settings
from wavesift.selectors.base import Found
from wavesift.selectors.frog import FrogSelector
from wavesift.selectors.problem import Problem
from wavesift.selectors.ranking import best_prefix, turns_of
from wavesift.selectors.windows import points


@settings
class RandomFrog(FrogSelector):
    """Random frog (Li, Xu and Liang, 2012), with the ISRF paper's settings.

    A chain jumps between subsets of different sizes, guided by the PLS coefficients. Variables
    are ranked by the time that they spend in it, and the top k with the least RMSECV are kept.

    Parameters
    ----------
    n_iterations : int, default=10000
        Steps of the chain (N).
    initial_size : int, default=50
        Variables in the first subset (Q).
    spread : float, default=0.3
        SD of a jump in size, as a share of the size (theta).
    oversampling : float, default=3.0
        Outsiders tried for each variable to be added (omega).
    acceptance : float, default=0.1
        The highest chance of accepting a worse subset (eta).
    """

    n_iterations: int = 10_000

    def _search(self, problem: Problem) -> Found:
        scores = self._probabilities(problem.scorer, points(problem.p), problem.rng)
        mask, curve = best_prefix(problem.scorer, turns_of(scores))
        return Found(mask, scores, curve)
