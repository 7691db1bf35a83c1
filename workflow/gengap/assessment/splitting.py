"""Splits that keep related rows together.

No split is stratified. Fixing the test rows' class shares would make their errors a sum of several binomials, and for
the table's shares rather than the population's. So labels play no part in where a unit goes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gengap.assessment.codes import count_units, first_of_each

# Each fold validates on one of this many parts of the training rows.
PARTS = 5


class Partition(NamedTuple):
    """Positions of rows. Any first few of `train` are a smaller training set: random units, or the latest rows."""

    train: NDArray
    test: NDArray


def by_unit(rows: NDArray, units: NDArray, rng: Generator) -> NDArray:
    """The rows with their units in random order, whatever their sizes. Each unit keeps the order of its own rows.

    `units` numbers each row's unit below the number of rows, as `row_codes` does.
    """
    # One plain sort is several times faster than a stable argsort.
    keys = rng.permutation(len(units))[units[rows]] * len(rows) + np.arange(len(rows))
    return rows[np.sort(keys) % len(rows)]


def split_at_random(rows: NDArray, units: NDArray, share: float, rng: Generator) -> Partition:
    """Hold out that share of the units, and at least one."""
    rows = by_unit(rows, units, rng)
    starts = first_of_each(units[rows])
    cut = starts[np.clip(round(share * len(starts)), 1, len(starts) - 1)]
    return Partition(rows[cut:], rows[:cut])


def split_in_time(rows: NDArray, units: NDArray, times: NDArray, share: float) -> Partition:
    """Hold out the latest rows, less those of a unit that has earlier ones. Equal times stay on one side."""
    rows = rows[np.argsort(times[rows], kind="stable")]
    steps = np.flatnonzero(np.diff(times[rows])) + 1
    cut = steps[np.argmin(abs(steps - (1 - share) * len(rows)))] if len(steps) else len(rows)
    earlier, later = rows[:cut], rows[cut:]
    return Partition(earlier[::-1], later[~np.isin(units[later], units[earlier])])


def random_folds(rows: NDArray, units: NDArray, count: int, rng: Generator) -> Iterator[Partition]:
    """The first `count` folds of repeated cross-validation over units."""
    parts = min(PARTS, count_units(units[rows]))
    for fold in range(count):
        if fold % parts == 0:
            rows = by_unit(rows, units, rng)
            starts = first_of_each(units[rows])
            edges = [*starts[np.arange(parts) * len(starts) // parts], len(rows)]
        start, stop = edges[fold % parts], edges[fold % parts + 1]
        yield Partition(by_unit(np.delete(rows, slice(start, stop)), units, rng), rows[start:stop])


def forward_folds(rows: NDArray, units: NDArray, times: NDArray, count: int) -> Iterator[Partition]:
    """Up to `count` folds that validate on successive stretches of the latest part, each after its training rows."""
    stretch, least = len(rows) / (PARTS * count), len(rows) * (1 - 1 / PARTS)
    for fold in range(count):
        if fold and len(rows) <= least:
            return
        split = split_in_time(rows, units, times, stretch / len(rows))
        if len(split.test):
            yield split
        rows = split.train[::-1]
