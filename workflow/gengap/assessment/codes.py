"""Whole numbers that say which rows are equal, or belong together."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def row_codes(columns: Iterable[NDArray], rows: int) -> NDArray:
    """For each row, the position of the first row that equals it in every column. Missing equals missing.

    Rows are compared by a 64-bit hash, which confuses some two of a million with a chance of 3e-8.

    >>> row_codes([np.array([5, np.nan, 5, np.nan]), np.array([0.0, 1, -0.0, 1])], 4)
    array([0, 1, 0, 1])
    """
    hashes = np.zeros(rows, dtype=np.uint64)
    for column in columns:
        # Adding 0 turns -0 into 0, and NaN has many bit patterns.
        hashes = _scrambled(hashes + _scrambled(np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)))
    numbers = renumbered(hashes)
    return _first_positions(numbers)[numbers]


def count_repeats(codes: NDArray) -> int:
    """The rows that equal an earlier one, given their `row_codes`."""
    return int(np.count_nonzero(codes != np.arange(len(codes))))


def count_units(units: NDArray) -> int:
    """How many different numbers of units there are. It is far quicker than `np.unique`."""
    return int(np.count_nonzero(np.bincount(units)))


def first_of_each(codes: NDArray) -> NDArray:
    """The positions at which a code occurs for the first time, in order.

    >>> first_of_each(np.array([7, 3, 7, 1]))
    array([0, 1, 3])
    """
    return np.sort(_first_positions(renumbered(codes)))


def renumbered(values: NDArray) -> NDArray:
    """Each value's rank among the different values, from 0.

    >>> renumbered(np.array([7, 3, 7, 1]))
    array([2, 1, 2, 0])
    """
    return np.unique(values, return_inverse=True)[1]


def means_by(codes: NDArray, values: NDArray) -> NDArray:
    """The mean of the values that share each code, in the order of the codes.

    >>> means_by(np.array([7, 3, 7]), np.array([1, 5, 2]))
    array([5. , 1.5])
    """
    numbers = renumbered(codes)
    return np.bincount(numbers, values) / np.bincount(numbers)


def _first_positions(numbers: NDArray) -> NDArray:
    """Where each of 0, 1, 2, ... first occurs. `np.unique` would need a stable sort, which is several times slower."""
    first = np.full(numbers.max(initial=-1) + 1, len(numbers))
    np.minimum.at(first, numbers, np.arange(len(numbers)))
    return first


def _scrambled(bits: NDArray) -> NDArray:
    """The finalizer of the SplitMix64 generator, a bijection that spreads each bit over all others."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)
