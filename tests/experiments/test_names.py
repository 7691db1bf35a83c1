"""A headline number keeps its value, or stops existing, when a sweep or a list gains a value."""

import pandas as pd
import pytest
from numpy.random import default_rng

from built_in import module, smoke_settings
from gengap.experiments.results import Results
from rendering import render


def measured(name, settings):
    arguments = {"checkpoints": None} if settings.continues_in else {}
    tables = module(name, "compute").compute(settings, default_rng(0), **arguments)
    return {table: pd.DataFrame(rows).assign(repeat=0) for table, rows in tables.items()}


def swept(name, setting, values, **changes):
    cells = [measured(name, smoke_settings(name, **changes, **{setting: value})) for value in values]
    tables = {
        table: pd.concat([cell[table].assign(**{setting: value}) for cell, value in zip(cells, values, strict=True)])
        for table in cells[0]
    }
    return Results(smoke_settings(name, **changes), {table: rows.reset_index() for table, rows in tables.items()})


def only(results, column, values, **changes):
    """The results as if just these values had been listed."""
    tables = {
        name: rows[rows[column].isin(values)] if column in rows else rows for name, rows in results.tables.items()
    }
    return Results(results.settings.model_copy(update=changes), tables)


def changed(name, before, after):
    """The keys that both have, with different values."""
    before, after = (module(name, "interpret").numbers(results) for results in (before, after))
    assert before.keys() & after.keys()
    return {key for key in before.keys() & after.keys() if before[key] != pytest.approx(after[key], nan_ok=True)}


@pytest.fixture(scope="module")
def noisy_networks():
    return swept("double_descent_network", "label_noise", [0, 0.25, 0.5], widths=[4, 8], epochs=3)


def test_a_further_label_noise_displaces_no_number_column_or_panel(noisy_networks):
    interpret = module("double_descent_network", "interpret")
    control, default = (only(noisy_networks, "label_noise", levels) for levels in ([0], [0, 0.25]))
    assert not changed("double_descent_network", control, default)
    assert not changed("double_descent_network", default, noisy_networks)
    assert ["peak_error" in interpret.numbers(each) for each in (control, default, noisy_networks)] == [0, 1, 0]

    def columns_and_titles(results):
        (table,), titles = interpret.tables(results), []

        def plot(results, figure):
            caption = interpret.plot_by_epoch(results, figure)
            titles.extend(axes.get_title(side)[4:] for axes in figure.axes for side in ("left", "center"))
            return caption

        render(plot, results)
        return {*table.frame.columns, *titles}

    assert {"Error, 25% label noise", "Test error, 25% noise"} < columns_and_titles(default)
    assert columns_and_titles(default) < columns_and_titles(noisy_networks)


def test_a_further_weight_decay_displaces_no_number():
    results = swept("grokking_mlp", "weight_decay", [0, 0.2, 1], steps=200, width=64)
    numbers = module("grokking_mlp", "interpret").numbers
    control, default = (only(results, "weight_decay", decays) for decays in ([0], [0, 1]))
    assert not changed("grokking_mlp", control, default)
    assert not changed("grokking_mlp", default, results)
    assert ["memorized" in numbers(each) for each in (control, default, results)] == [0, 1, 0]
    assert numbers(default)["memorized"] == numbers(results)["memorized_at_decay_1"]
    assert numbers(results)["memorized_at_decay_0.2"] != numbers(results)["memorized_at_decay_1"]


@pytest.mark.parametrize(
    ("name", "setting", "column"),
    [
        ("pac_tables", "deltas", "delta"),
        ("growth_function", "points", "size"),
        ("rademacher", "samples", "size"),
        ("srm_selection", "sample_sizes", "samples"),
        ("bias_complexity", "sample_sizes", "samples"),
        ("double_descent_polynomial", "degrees", "degree"),
        ("benign_spectra", "sample_sizes", "samples"),
    ],
)
def test_a_further_value_in_a_list_displaces_no_number(name, setting, column):
    settings = smoke_settings(name)
    results, values = Results(settings, measured(name, settings)), getattr(settings, setting)
    for left_out in (values[0], values[-1]):
        kept = pd.concat(rows[column] for rows in results.tables.values() if column in rows)
        fewer = tuple(value for value in values if value != left_out)
        before = only(results, column, kept[kept != left_out], **{setting: fewer})
        assert not changed(name, before, results)
