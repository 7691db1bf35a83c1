import itertools
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from gengap import kernels
from gengap._support.progress import progress
from gengap.experiments._ntk.measures import mean_square, predicted_descent, relative_change
from gengap.experiments.ntk_width.settings import Settings
from gengap.experiments.own_functions import own_optimizer
from gengap.experiments.tidy import MAIN, Row, Tables, rows
from gengap.nets.models import Layers
from gengap.nets.optimizers import sgd
from gengap.nets.schedule import evaluation_steps
from gengap.nets.tangent import empirical_ntk
from gengap.nets.training import train
from gengap.nets.wide import WideNetwork, standard_parameters

TEST_ANGLES = np.linspace(0, 2 * np.pi, 40, endpoint=False)
# Compiled code is kept by the identity of the network whose loss it is.
_network = cache(WideNetwork)


class Trajectory(NamedTuple):
    """At each stop, the outputs at the training and then the test inputs: the network's, and the closed forms."""

    outputs: NDArray
    predicted: NDArray
    # The closed form for a network that starts from f = 0, which is kernel regression stopped early.
    regression: NDArray
    last: Layers | None


class Task:
    """Regression on a circle, for networks of any width and for their limit."""

    def __init__(self, settings: Settings) -> None:
        self.angles = np.linspace(0, 1.5 * np.pi, settings.samples)
        self.targets = np.sin(self.angles) + 0.7 * np.cos(2 * self.angles)
        limit: dict[str, Any] = settings.model_dump(include={"activation", "weight_variance", "bias_variance"})
        self.network = _network(**limit)
        self.limit: dict[str, Any] = limit | {"depth": settings.depth}
        self.gram = kernels.ntk(_points(self.angles), **self.limit)
        self.rate = settings.learning_rate / float(np.linalg.eigvalsh(self.gram)[-1])
        self.optimizer = own_optimizer(settings, learning_rate=self.rate) or sgd(self.rate, momentum=0)
        self.stops = evaluation_steps(settings.steps, per_decade=3)

    def run(self, layers: Layers, angles: NDArray, targets: NDArray) -> Trajectory:
        inputs, seen = _points(np.concatenate([angles, TEST_ANGLES])), slice(len(angles))
        outputs, last = np.full((len(self.stops), len(inputs)), np.nan), None
        examples = inputs[seen], targets.astype(np.float32)
        for index, now in enumerate(train(self.network.loss, layers, self.optimizer, examples, stops=self.stops)):
            last = None if now.diverged else now.parameters
            if last:
                outputs[index] = self.network.observe(last, inputs)[0]
        cross = kernels.ntk(inputs, inputs[seen], **self.limit)
        descent = partial(predicted_descent, cross, targets, learning_rate=self.rate, steps=self.stops)
        return Trajectory(outputs, descent(start=(outputs[0, seen], outputs[0])), descent(), last)


def compute(settings: Settings, rng: Generator) -> Tables:
    task, seed = Task(settings), int(rng.integers(2**63))
    tables: Tables = {MAIN: [], "history": [], "functions": [], "conflict": []}
    cases = list(itertools.product(settings.widths, range(settings.trials)))
    for width, trial in progress(cases, "networks", cost=lambda case: 1000 + case[0] ** min(2, settings.depth)):
        # A stream for each network keeps it the same, whichever other widths are listed.
        layers = standard_parameters(default_rng([seed, width, trial]), [2] + [width] * settings.depth)
        run, name = task.run(layers, task.angles, task.targets), {"width": width, "trial": trial}
        history = _history(task, run)
        tables["history"] += rows(**name, **history)
        gaps = {"gap": history["gap"].max(), "regression_gap": history["regression_gap"][-1]}
        tables[MAIN].append(name | _changes(task, layers, run.last) | {key: float(gap) for key, gap in gaps.items()})
        if (width, trial) == (settings.widths[-1], 0):
            tables["functions"] += _functions(task, run)
            tables["conflict"].append(_conflict(task, layers))
    return tables | {"examples": rows(angle=task.angles, target=task.targets)}


def _points(angles: NDArray) -> NDArray:
    """Their coordinates have a mean square of 1."""
    return (2**0.5 * np.column_stack([np.cos(angles), np.sin(angles)])).astype(np.float32)


def _history(task: Task, run: Trajectory) -> dict[str, NDArray]:
    seen, unseen = slice(len(task.angles)), slice(len(task.angles), None)
    return {
        "step": np.array(task.stops),
        "train_error": mean_square(run.outputs[:, seen] - task.targets),
        "predicted_error": mean_square(run.predicted[:, seen] - task.targets),
        "gap": np.sqrt(mean_square((run.outputs - run.predicted)[:, unseen])),
        "regression_gap": np.sqrt(mean_square((run.outputs - run.regression)[:, unseen])),
    }


def _changes(task: Task, first: Layers, last: Layers | None) -> Row:
    kernel = partial(empirical_ntk, task.network, x=_points(task.angles))
    start = kernel(first)
    row = {"kernel_error": relative_change(task.gram, start), "diverged": last is None}
    if last is None:
        return row | dict.fromkeys(["drift", "movement", "distance"], np.nan)
    before, after = (np.concatenate([part.ravel() for layer in net for part in layer]) for net in (first, last))
    return row | {
        "drift": relative_change(start, kernel(last)),
        "movement": relative_change(first[0][0], last[0][0]),
        "distance": float(np.linalg.norm(after - before)),
    }


def _functions(task: Task, run: Trajectory) -> list[Row]:
    values = {name: getattr(run, name)[:, len(task.angles) :] for name in ("outputs", "predicted", "regression")}
    return rows(step=np.array(task.stops)[:, None], angle=TEST_ANGLES, **values)


def _conflict(task: Task, layers: Layers) -> Row:
    """Training once the last example has become a copy of the first, with a target that is larger by 2."""
    run = task.run(
        layers, np.append(task.angles[:-1], task.angles[0]), np.append(task.targets[:-1], task.targets[0] + 2)
    )
    return {"output": float(run.outputs[-1, 0]), "predicted": float(run.predicted[-1, 0])}
