"""Training a classifier on the cross-entropy, and measuring it along the way."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from gengap._support.arguments import as_stops
from gengap.nets.checkpoints import Checkpoints, Row
from gengap.nets.optimizers import Optimizer
from gengap.nets.training import (
    STEPS_PER_CALL,
    Examples,
    Loss,
    Parameters,
    Snapshot,
    as_arrays,
    first_snapshot,
    train,
)

Model = Callable[[Parameters, jax.Array], jax.Array]

# The most examples that are measured at once. More would leave the cache, which makes a CNN three times as slow.
MEASURED_AT_ONCE = 2500


@jax.custom_jvp
def cross_entropy(logits: jax.Array, labels: jax.Array) -> jax.Array:
    """Each row's ln(1 + Σ_{c ≠ y} exp(z_c − z_y)).

    The usual logsumexp(z) − z_y rounds to 0 below 1e-7 in float32, and so does the gradient of the right logit.
    Leaving the right class out of the sum keeps both accurate.
    """
    right = labels[:, None] == jnp.arange(logits.shape[1])
    rivals = jax.nn.logsumexp(jnp.where(right, -jnp.inf, logits), axis=1)
    return jax.nn.softplus(rivals - jnp.where(right, logits, 0).sum(axis=1))


@cross_entropy.defjvp
def _cross_entropy_slope(arguments: tuple, tangents: tuple) -> tuple[jax.Array, jax.Array]:
    """softmax(z) − onehot(y), written out because autodiff's version slows a narrow network's step by half."""
    logits, labels = arguments
    right = labels[:, None] == jnp.arange(logits.shape[1])
    odds = jnp.exp(logits - logits.max(axis=1, keepdims=True))
    rivals = jnp.where(right, 0, odds).sum(axis=1, keepdims=True)
    slope = jnp.where(right, -rivals, odds) / odds.sum(axis=1, keepdims=True)
    return cross_entropy(logits, labels), (slope * tangents[0]).sum(axis=1)


def train_classifier(
    model: Model,
    parameters: Parameters,
    optimizer: Optimizer,
    training: Examples,
    test: Examples,
    *,
    stops: Iterable[int],
    batches: Iterable[NDArray] | None = None,
    label: str = "training",
    keep: Collection[int] = (),
    until: Callable[[Row], bool] = lambda _: False,
    checkpoints: Path | None = None,
    name: str = "",
    test_parts: Mapping[str, NDArray] | None = None,
) -> list[Row]:
    """At each stop, the loss and accuracy on both sets and the Euclidean norm of all parameters.

    The rows of the stops in `keep` also hold the `parameters`. The run ends early with the first row that satisfies
    `until`. If the parameters diverge or a loss is not finite, the last row is marked `diverged` and its measurements
    are NaN. Given a folder of `checkpoints`, the run resumes from those of the same `name`, which must therefore cover
    the model, the optimizer and the batches. Each mask in `test_parts` picks test rows that get an accuracy
    under its name. The other arguments are those of `train`.
    """
    stops, training, test = as_stops(stops), as_arrays(training), as_arrays(test)
    start, wanted = first_snapshot(parameters, optimizer), set(stops)
    saved = checkpoints and Checkpoints(checkpoints, name, start, [training, test], keep)
    start, history = saved.restore(wanted) if saved else (start, [])
    for count, row in enumerate(history, start=1):
        if row["step"] == max(stops) or until(row):
            return history[:count]

    measure, wanted = _measurer(model, training, test, test_parts or {}), wanted - {row["step"] for row in history}
    # Late stops lie far apart, so the loop also pauses between them to give checkpoints a chance.
    pauses = sorted({*wanted, *range(0, max(stops), STEPS_PER_CALL)})
    loss = mean_loss(model)
    for now in train(loss, parameters, optimizer, training, stops=pauses, batches=batches, label=label, start=start):
        last = False
        if now.step in wanted or now.diverged:
            row = measure(now)
            if row["diverged"]:
                return [*history, row]
            history.append(row | {"parameters": now.parameters} if now.step in keep else row)
            last = now.step == max(stops) or until(row)
        if saved:
            saved.save(now, history, last=last)
        if last:
            break
    return history


def _measurer(
    model: Model, training: Examples, test: Examples, test_parts: Mapping[str, NDArray]
) -> Callable[[Snapshot], Row]:
    both = [np.concatenate(parts) for parts in zip(training, test, strict=True)]
    total = len(both[1])
    # Blocks of one size need one compilation. The last is filled up with the first examples.
    count = math.ceil(total / MEASURED_AT_ONCE)
    places = np.resize(np.arange(total), (count, math.ceil(total / count)))
    blocks = jax.device_put([[part[rows] for part in both] for rows in places])
    sets = {"train": slice(len(training[1])), "test": slice(len(training[1]), None)}

    def measure(now: Snapshot) -> Row:
        scored = [_scores(model, now.parameters, *block) for block in blocks]
        losses = np.concatenate([losses for losses, _ in scored])[:total]
        # XLA's argmax can take longer than the model.
        right = np.concatenate([np.asarray(logits).argmax(axis=1) for _, logits in scored])[:total] == both[1]
        measured = {"weight_norm": now.weight_norm}
        for name, part in sets.items():
            measured |= {f"{name}_loss": losses[part].mean(dtype=float), f"{name}_accuracy": right[part].mean()}
        measured |= {f"{name}_accuracy": right[sets["test"]][rows].mean() for name, rows in test_parts.items()}
        diverged = now.diverged or not np.isfinite(losses).all()
        measured = {name: math.nan if diverged else float(value) for name, value in measured.items()}
        return {"step": now.step, **measured, "diverged": diverged}

    return measure


@cache  # Compiled code is kept by the identity of the loss.
def mean_loss(model: Model) -> Loss:
    return lambda parameters, inputs, labels: cross_entropy(model(parameters, inputs), labels).mean()


@partial(jax.jit, static_argnames="model")
def _scores(model: Model, parameters: Parameters, inputs: jax.Array, labels: jax.Array) -> tuple[jax.Array, jax.Array]:
    logits = model(parameters, inputs)
    return cross_entropy(logits, labels), logits
