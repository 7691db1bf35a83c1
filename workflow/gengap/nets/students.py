"""Many small networks, trained side by side as if they were one. `gengap.nets.landscape` measures them."""

import jax
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gengap.nets.products import product


def student_parameters(rng: Generator, *, runs: int, width: int, dimension: int) -> tuple[NDArray, NDArray]:
    """Normal weights, of shape (runs, width, dimension), and read-outs, of shape (runs, width).

    Each layer's squared norm is about 1 at any width, so that one step size suits all widths.
    """
    weights = rng.normal(0, (width * dimension) ** -0.5, (runs, width, dimension))
    return weights.astype(np.float32), rng.normal(0, width**-0.5, (runs, width)).astype(np.float32)


def students_loss(parameters: tuple[jax.Array, jax.Array], inputs: jax.Array, targets: jax.Array) -> jax.Array:
    """The sum over runs of half the mean of (Σ_j a_j ReLU(w_j · x) − y)². Each run's gradient is its own.

    For a single run, the axis of runs may be left out.
    """
    weights, readouts = parameters
    hidden = jax.nn.relu(product(weights.reshape(-1, inputs.shape[1]), inputs.T)).reshape(*readouts.shape, -1)
    errors = readouts[..., None, :] @ hidden - targets
    return (errors**2).mean(axis=-1).sum() / 2
