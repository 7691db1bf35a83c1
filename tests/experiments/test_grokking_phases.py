import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng

from gengap.experiments.grokking_phases import interpret, phases
from gengap.experiments.grokking_phases.compute import compute
from gengap.experiments.grokking_phases.settings import Settings
from gengap.experiments.results import Results
from gengap.pipeline.config.loading import Config
from rendering import render

DEFAULTS = Config([]).experiment("grokking_phases").points()[0]
NEVER = np.nan


def runs_of(*runs):
    """Runs given as their fraction, decay, repeat, and the steps at which they memorized and generalized."""
    frame = pd.DataFrame(runs, columns=[*phases.GRID, "repeat", "memorized", "generalized"])
    return frame.assign(last_step=10000, diverged=False, train_accuracy=1.0, test_accuracy=0.5, mirror_leak=0.0)


def test_no_run_vanishes_from_the_tables_or_figures():
    steps = [(200, 6000), (200, 260), (200, NEVER), (200, 800), (NEVER, NEVER), (200, 260)]
    runs = runs_of(*((0.5, decay, 0, *pair) for decay, pair in enumerate(steps)))
    runs.loc[5, "diverged"] = True
    results = Results(Settings(**DEFAULTS), {"main": runs})
    expected = ["groks", "generalizes at once", "memorizes", "short delay", "does not fit", "diverged"]
    assert list(phases.with_phases(runs).phase) == expected
    grid, counts = interpret.tables(results)
    assert list(grid.frame["50%"]) == [
        r"$30{\times}$ (1/1)",
        r"$1.3{\times}$ (1/1)",
        r"${>}50{\times}$ (0/1)",
        r"$4.0{\times}$ (1/1)",
        "no fit (0/1)",
        "diverged (0/1)",
    ]
    assert list(counts.frame.Runs) == [1] * 6

    figures = []
    for plot in (interpret.plot, interpret.FURTHER_PLOTS["delay"]):
        render(
            lambda results, figure, plot=plot: figures.append(figure) or plot(results, figure),
            results,
        )
    assert {"diverged", "no fit", r"${>}50{\times}$"} <= {text.get_text() for text in figures[0].axes[0].texts}
    assert any(line.get_marker() == "^" and 50 in line.get_ydata() for line in figures[1].axes[1].lines)


@pytest.mark.parametrize(
    ("third", "delay", "censored"), [((100, 3000), 30, False), ((100, NEVER), 50, True), ((1000, NEVER), 20, True)]
)
def test_a_median_is_censored_if_longer_runs_could_raise_it(third, delay, censored):
    runs = runs_of((0.5, 1, 0, 100, 2000), (0.5, 1, 1, 200, NEVER), (0.5, 1, 2, *third))
    (point,) = phases.grid_points(phases.with_phases(runs)).itertuples()
    assert (point.delay, point.censored) == (delay, censored)


def test_only_pairs_of_known_order_are_compared():
    # The delays are over 10, over 100, 20 and 30. The first is ordered against none, and the last pair is reversed.
    runs = runs_of((0.2, 1, 0, 1000, NEVER), (0.4, 1, 0, 100, NEVER), (0.6, 1, 0, 100, 2000), (0.8, 1, 0, 100, 3000))
    assert phases.shorter_with_more(phases.with_phases(runs), "train_fraction") == pytest.approx(2 / 3)


def test_real_runs_stop_once_learned_and_report_divergence():
    grid = {"train_fractions": [0.9], "weight_decays": [1.6, 1000]}
    learned, exploded = compute(Settings(**DEFAULTS | grid), default_rng(0), None)["main"]
    assert learned["last_step"] == learned["generalized"] < DEFAULTS["steps"]
    assert (learned["diverged"], exploded["diverged"]) == (False, True)


def test_a_fraction_without_training_pairs_is_refused():
    with pytest.raises(ValueError, match="train_fractions"):
        Settings(**DEFAULTS | {"modulus": 5, "train_fractions": [0.05, 0.5]})
