"""The quantities whose likeness between rows would make a bound wrong."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gengap._support.threads import in_threads
from gengap.assessment.independence.likeness import standardized
from gengap.assessment.sample import Sample
from gengap.assessment.target import Target
from gengap.tables.table import Column

MOST_CLASSES, MOST_FEATURES, MOST_LEVELS = 8, 64, 19
MOST_FITTED_ROWS = 20_000
FEWEST_THREADED_ROWS = 100_000


class Signals(NamedTuple):
    """Standardized series over all rows, each array of shape (series, rows).

    For given predictions, `outcomes` holds their losses, and there are no features. Otherwise it holds the target, and
    what a linear model leaves of it: strong features would hide a group's own effect in the target itself.
    """

    outcomes: list[NDArray]
    features: NDArray
    # The class of each row, where models are trained to classify.
    labels: NDArray | None = None
    are_losses: bool = False


def of_losses(losses: Sequence[NDArray]) -> Signals:
    return Signals(
        [_stacked([loss], len(loss)) for loss in losses[:MOST_CLASSES]], _stacked([], len(losses[0])), are_losses=True
    )


def of_table(sample: Sample, target: Target) -> Signals:
    count = len(sample)
    outcome = _stacked(_indicators(target.values, MOST_CLASSES) if target.classify else [target.values], count)
    series = [series for column in sample.descriptive for series in _series(column)]
    features = _stacked(series[:: 1 + len(series) // (MOST_FEATURES + 1)], count)
    # With more inputs, the fit would absorb the dependence that is looked for.
    rows = slice(None, None, 1 + count // MOST_FITTED_ROWS)
    telling = np.argsort(-abs(features[:, rows] @ outcome[:, rows].T).max(axis=1), kind="stable")[: count // 10]
    weights = np.zeros((len(features), len(outcome)), dtype=np.float32)
    weights[telling] = np.linalg.lstsq(features[telling, rows].T, outcome[:, rows].T, rcond=1e-4)[0]
    residuals = outcome - weights.T @ features
    # What is left of an exact fit is rounding.
    return Signals(
        [outcome, _stacked([left for left in residuals if left.std() > 1e-3], count)],
        features,
        target.values if target.classify else None,
    )


def _series(column: Column) -> list[NDArray]:
    if column.kind == "category":
        return _indicators(column.values, MOST_LEVELS) if len(column.levels) <= MOST_LEVELS else []
    return [column.values] if column.kind == "number" else []


def _indicators(values: NDArray, most: int) -> list[NDArray]:
    """For the commonest values but the last, which the others imply."""
    levels, counts = np.unique(values, return_counts=True)
    return [values == level for level in levels[np.argsort(-counts, kind="stable")[:-1][:most]]]


def _stacked(series: Iterable[NDArray], rows: int) -> NDArray:
    for_each: Callable = in_threads if rows >= FEWEST_THREADED_ROWS else map
    varying = [*filter(np.any, for_each(lambda values: standardized(values).astype(np.float32), series))]
    return np.array(varying, dtype=np.float32).reshape(len(varying), rows)
