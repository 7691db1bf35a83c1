"""Logistic descent on separable data, and the hard-margin SVM toward which it turns (Soudry et al., 2018).

There is no intercept, so an example matters only through its signed point z = y x, with y = ±1. Each function takes
those as the rows of `signed`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize

from gengap._support.arguments import POSITIVE, as_array, as_matrix, as_stops, require_squarable
from gengap._support.progress import progress

# A margin below this share of the longest point cannot be told from none.
SMALLEST_MARGIN = 1e-7
# Below this share, the nearest point is a sum that has cancelled too many digits to give the weights.
SMALL_MARGIN = 1e-3


class Separator(NamedTuple):
    """ŵ, and the multipliers a ≥ 0 with ŵ = Σ aᵢ zᵢ. Only support vectors have a positive one."""

    weights: NDArray
    multipliers: NDArray


def hard_margin_svm(signed: ArrayLike) -> Separator:
    """The shortest ŵ with ŵ·z ≥ 1 for every signed point. Its margin is 1 / ‖ŵ‖.

    It points at the nearest point p of their convex hull, as ŵ = p / ‖p‖². Non-negative least squares finds p.

    >>> hard_margin_svm([[2, 0], [0, 1], [3, 3]]).weights
    array([0.5, 1. ])
    """
    signed = as_matrix("signed", signed)
    require_squarable(signed=signed)
    reach = np.linalg.norm(signed, axis=1).max() or 1
    system = np.vstack([signed.T / reach, np.ones(len(signed))])
    shares, _ = optimize.nnls(system, np.append(np.zeros(signed.shape[1]), 1), maxiter=100 * len(signed))
    shares /= shares.sum()
    nearest = shares @ signed
    if np.linalg.norm(nearest) <= SMALLEST_MARGIN * reach:
        raise ValueError("signed must lie strictly on one side of a hyperplane through the origin")
    if np.linalg.norm(nearest) < SMALL_MARGIN * reach:
        # ŵ is also the shortest solution of ŵ·z = 1 on the support vectors.
        weights = np.linalg.lstsq(signed[shares > 0], np.ones(np.count_nonzero(shares)))[0]
        return Separator(weights, shares * (weights @ weights))
    return Separator(nearest / (nearest @ nearest), shares / (nearest @ nearest))


def safe_step(signed: ArrayLike) -> NDArray:
    """4 / ‖Z‖², the inverse of the logistic loss's largest curvature, for one data set or each of a stack."""
    signed = as_array("signed", signed)
    if signed.ndim < 2 or not signed.any(axis=(-2, -1)).all():
        raise ValueError("signed must be a matrix or a stack of matrices, none of which is all zeros")
    require_squarable(signed=signed)
    return 4 / np.linalg.matrix_norm(signed, ord=2) ** 2


def logistic_descent(signed: ArrayLike, stops: ArrayLike) -> NDArray:
    """Gradient descent from zero on Σ ln(1 + exp(−w·z)) with the `safe_step`, after each number of steps in `stops`.

    A stack of data sets, of shape (..., n, d), is trained at once, and gives the shape (stops, ..., d).

    >>> logistic_descent([[2, 0], [0, 1]], [1, 1000]).round(1)
    array([[1. , 0.5],
           [4.1, 6.9]])
    """
    signed, stops = as_array("signed", signed), as_stops(stops, increasing=True)
    pulls, columns = safe_step(signed)[..., None, None] * signed, np.ascontiguousarray(signed.mT)
    weights, path = np.zeros_like(signed[..., :1, :]), np.empty((len(stops), *signed.shape[:-2], signed.shape[-1]))
    spans = list(enumerate(np.diff(stops, prepend=0).tolist()))
    for position, steps in progress(spans, "logistic descent", cost=lambda span: span[1]):
        # A point whose exponential overflows rightly has no pull. SciPy's expit takes twice as long.
        with np.errstate(over="ignore"):
            for _ in range(steps):
                weights += np.reciprocal(1 + np.exp(weights @ columns)) @ pulls
        path[position] = weights[..., 0, :]
    return path


def logistic_asymptote(signed: ArrayLike, steps: ArrayLike) -> NDArray:
    """ŵ ln t + w̃, which `logistic_descent` approaches after t steps, provided that the support vectors span the space.

    Late on, only the support vectors pull, with the force η Σ exp(−w·zᵢ) zᵢ. For that to be the ŵ / t that the
    formula needs, the offset must solve η exp(−w̃·zᵢ) = aᵢ, with a the SVM's multipliers.

    >>> logistic_asymptote([[2, 0], [0, 1]], [1000]).round(1)
    array([[4.1, 6.9]])
    """
    signed = as_matrix("signed", signed)
    weights, multipliers = hard_margin_svm(signed)
    support = multipliers > 0
    offset, _, rank, _ = np.linalg.lstsq(signed[support], np.log(safe_step(signed) / multipliers[support]))
    if rank < signed.shape[1]:
        raise ValueError(f"signed must have {signed.shape[1]} independent support vectors, not {rank}")
    return np.log(as_array("steps", steps, POSITIVE))[..., None] * weights + offset
