"""Spectra with a planted truth."""

import numpy as np
import pandas as pd

PLANTED = (slice(12, 18), slice(42, 48))


def planted(n=60, p=60, seed=0, noise=0.05):
    """Two analytes with a band each, among unrelated bands. The target is their sum."""
    rng = np.random.default_rng(seed)
    amounts = rng.normal(size=(n, 2))
    X = 0.5 * rng.normal(size=(n, p // 6)).repeat(6, axis=1) + 0.3 * rng.normal(size=(n, p))
    for band, amount in zip(PLANTED, amounts.T, strict=True):
        X[:, band] = amount[:, None] + 0.1 * rng.normal(size=(n, 6))
    return X + 3, amounts.sum(axis=1) + noise * rng.normal(size=n)


def smooth(n, p, seed=0, rank=12):
    """Collinear spectra, as an instrument gives them, with a linear target."""
    rng = np.random.default_rng(seed)
    axis = np.linspace(0, 1, p)
    bands = np.exp(-(((axis - rng.random((rank, 1))) / 0.1) ** 2))
    amounts = rng.normal(size=(n, rank)) * 0.6 ** np.arange(rank)
    X = amounts @ bands + 1e-3 * rng.normal(size=(n, p))
    return X, amounts[:, 2] + 0.01 * rng.normal(size=n)


def table(X, first=1100, step=2, **columns):
    """A tidy table: ids, the given columns, and the spectra."""
    front = pd.DataFrame({"sample": [f"s{row}" for row in range(len(X))]} | columns)
    return pd.concat([front, pd.DataFrame(X, columns=first + step * np.arange(X.shape[1]))], axis=1)
