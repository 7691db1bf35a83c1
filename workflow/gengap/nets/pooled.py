"""The finite network on signals that has the architecture of `gengap.kernels.conv_ntk` with pooling."""

from collections.abc import Sequence
from functools import cache

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.random import Generator
from numpy.typing import NDArray

from gengap.nets.models import Layers, mlp_parameters
from gengap.nets.products import product
from gengap.nets.schedule import minibatches
from gengap.nets.training import Examples, evaluate, train


def pooled_cnn(layers: Layers, signals: jax.Array) -> jax.Array:
    """ReLU convolutions that keep the length, the mean over positions, and an affine map.

    A convolution's weights have a row for each offset and, within that, for each input channel. Signals are
    (n, length, channels). At length 1 and with filters of size 1, this is a fully connected network.
    """
    *convolutions, (readout, offsets) = layers
    hidden, (count, length, _) = signals.swapaxes(0, 1), signals.shape
    for weights, biases in convolutions:
        size = len(weights) // hidden.shape[2]
        padded = jnp.pad(hidden, (((size - 1) // 2, size // 2), (0, 0), (0, 0)))
        patches = jnp.concatenate([padded[at : at + length] for at in range(size)], axis=2)
        hidden = jax.nn.relu(product(patches.reshape(-1, len(weights)), weights) + biases).reshape(length, count, -1)
    return hidden.mean(axis=0) @ readout + offsets


def pooled_outputs(
    rng: Generator,
    examples: Examples,
    queries: NDArray,
    *,
    sample_sizes: Sequence[int],
    depth: int,
    filter_size: int,
    width: int,
    steps: int,
    batch_size: int,
    learning_rate: float,
) -> NDArray:
    """For each sample size, the outputs of a network that Adam fitted to that many examples. NaN if it diverged."""
    fan_ins, outputs = [examples[0].shape[2]] + [width] * (depth - 1), []
    shapes = [[filter_size * fan_in, width] for fan_in in fan_ins] + [[width, examples[1].shape[1]]]
    optimizer = _adam(learning_rate, steps)
    for size in sample_sizes:
        layers = [layer for shape in shapes for layer in mlp_parameters(rng, shape)]
        # Only the batches leave examples out, so that the loop is compiled once.
        batches = minibatches(size, batch_size, rng)
        (last,) = train(_squared_loss, layers, optimizer, examples, stops=[steps], batches=batches)
        outputs.append(np.where(last.diverged, np.nan, evaluate(pooled_cnn, last.parameters, queries)))
    return np.array(outputs)


@cache  # Compiled code is kept by the identity of the optimizer.
def _adam(learning_rate: float, steps: int) -> optax.GradientTransformation:
    return optax.adam(optax.warmup_cosine_decay_schedule(0, learning_rate, steps // 5, steps))


def _squared_loss(layers: Layers, signals: jax.Array, targets: jax.Array) -> jax.Array:
    return ((pooled_cnn(layers, signals) - targets) ** 2).sum(axis=1).mean() / 2
