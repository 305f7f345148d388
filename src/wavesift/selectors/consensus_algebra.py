"""Triangular algebra that lets other threads run. SciPy's own wrappers hold the GIL.

Matrices are float64 in C order, so Fortran sees their transposes: our lower triangle is its "U".
"""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address


def _call(library: str, name: str, *arguments: bytes | int | float | np.ndarray) -> None:
    def pointer(value: bytes | int | float | np.ndarray) -> object:
        if isinstance(value, np.ndarray):
            assert value.dtype == np.float64
            assert value.flags.c_contiguous
            return value.ctypes.data_as(ctypes.c_void_p)
        if isinstance(value, bytes):
            return value
        return ctypes.byref(ctypes.c_int(value) if type(value) is int else ctypes.c_double(value))

    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(arguments))(address)(*map(pointer, arguments))


def lower_products(rows: np.ndarray) -> np.ndarray:
    """The lower triangle of `rows @ rows.T`, with zeros above it."""
    (n, p), out = rows.shape, np.zeros((len(rows), len(rows)))
    _call("blas", "dsyrk", b"U", b"T", n, p, 1.0, rows, p, 0.0, out, n)
    return out


def whitener_of(lower: np.ndarray) -> np.ndarray:
    """Overwrite the lower triangle of a positive definite matrix by its inverse Cholesky factor."""
    n = len(lower)
    _call("lapack", "dpotrf", b"U", n, lower, n, 0)
    _call("lapack", "dtrtri", b"U", b"N", n, lower, n, 0)
    return lower


def whiten(whitener: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Overwrite `rows` by `whitener @ rows`, for a lower triangular `whitener`."""
    n, p = rows.shape
    _call("blas", "dtrmm", b"R", b"U", b"N", b"N", p, n, 1.0, whitener, n, rows, p)
    return rows
