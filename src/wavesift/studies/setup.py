"""The options that all studies of spectra share. The command line's flags are these fields."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """Which rows and columns a study uses, and how it validates."""

    group: str | None = None
    """Column that names replicates. Default: rows with the same id or identical spectra."""
    split_column: str | None = None
    """Column that marks each row as calibration or test."""
    split: str | None = None
    """Set aside a test set: kennard-stone, spxy, duplex or y-block."""
    test_size: float | None = None
    """Share, or number, of the samples that --split sets aside. Default: 0.2."""
    range: list[str] = field(default_factory=list)
    """Use only this part of the axis, as LO:HI. May be repeated."""
    folds: int = 5
    """Folds of the outer and of the inner cross-validation. Default: 5."""
    max_components: int | None = None
    """One cap on components for every model. Default: 10 in searches, 25 without selection."""


@dataclass(frozen=True, kw_only=True)
class Setup(Sampling):
    """`Sampling`, and the model that follows a selection."""

    preprocess: str = "none"
    """Steps such as snv,d1; or auto, to choose inside each outer fold. Default: none."""
    task: str = "auto"
    """regression or classification. Default: classification if the target is text."""
    model: str = "pls"
    """pls, pcr, svr or rf. Default: pls."""
    components: int | None = None
    """Use exactly this many components."""
    rule: str | None = None
    """How the final models count components: min, elbow, 1se, 1sd or first-min. Default: min."""
    mccv: int | None = None
    """Cross-validate the final models on this many Monte Carlo hold-outs, such as 10000."""
    max_variables: int | None = None
    """Select at most this many variables."""
