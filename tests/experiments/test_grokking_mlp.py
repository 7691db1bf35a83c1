import numpy as np
import pandas as pd
import pytest

from gengap.experiments.grokking_mlp import interpret
from gengap.experiments.grokking_mlp.settings import Settings
from gengap.experiments.results import Results
from gengap.nets.grokking import first_step, outcome
from gengap.pipeline.config.loading import Config
from rendering import render

DEFAULTS = Config([]).experiment("grokking_mlp").points()[0]
STEPS = np.array([0, 200, 260, 6000, 10000])


def results_of(*runs):
    """Runs given as the steps at which training and held-out accuracy jump, and the step of any divergence."""
    curves, summaries = [], []
    for repeat, (memorized, generalized, diverged) in enumerate(runs):
        steps = STEPS[diverged >= STEPS]
        run = {"weight_decay": 1.0, "repeat": repeat}
        train, test = (np.where(steps == diverged, np.nan, steps >= jump) for jump in (memorized, generalized))
        measured = {"train_accuracy": train, "test_accuracy": test, "train_loss": 1, "test_loss": 2, "weight_norm": 3}
        curves.append(pd.DataFrame(run | {"step": steps} | measured))
        events = {"memorized": first_step(steps, train), "generalized": first_step(steps, test)}
        summaries.append(run | events | {"last_step": steps[-1], "diverged": diverged in steps, "mirror_leak": 0})
    return Results(
        Settings(**DEFAULTS | {"steps": 10000}), {"main": pd.concat(curves), "runs": pd.DataFrame(summaries)}
    )


def test_no_run_vanishes_from_the_summary():
    never = np.inf
    results = results_of((200, 6000, never), (200, 260, never), (200, never, never), (200, never, 260))
    (table,) = interpret.tables(results)
    assert list(table.frame.Outcome) == ["grokked", "no delay", "not within 10,000 steps", "diverged"]
    assert list(table.frame.Delay) == [r"$30\times$", r"$1.3\times$", r"over $50\times$", "n/a"]
    caption, _ = render(interpret.plot, results)
    assert "1 of the runs diverged" in caption


def test_censored_runs_count_as_late_and_leave_the_delay_undecided():
    results = results_of((200, 6000, np.inf), (200, np.inf, np.inf), (200, np.inf, np.inf))
    assert np.isnan(interpret.numbers(results)["delay"])
    (claim,) = (claim for claim in interpret.claims(results) if "10 times" in claim.sentence)
    assert claim.evidence.verdict == "inconclusive"


def test_a_run_that_ends_in_a_collapse_is_not_called_grokked():
    results = results_of((200, 6000, np.inf))
    results.data["test_accuracy"] = np.where(results.data.step == STEPS[-1], 0.2, results.data.test_accuracy)
    (table,) = interpret.tables(results)
    assert list(table.frame.Outcome) == ["relapsed"]
    assert "collapse" in render(interpret.plot, results)[0]


@pytest.mark.parametrize("runs", [1, 3])
def test_only_several_runs_have_medians_and_bands(runs):
    caption, _ = render(interpret.plot, results_of(*runs * [(200, 6000, np.inf)]))
    assert ("median" in caption) == ("band" in caption) == (runs > 1)


def test_the_other_outcomes():
    assert outcome(200, 800, steps=1000) == "short delay"
    assert outcome(np.nan, np.nan, steps=1000) == "no fit within 1,000 steps"


def test_a_split_without_training_pairs_is_refused():
    with pytest.raises(ValueError, match="train_fraction"):
        Settings(**DEFAULTS | {"modulus": 5, "train_fraction": 0.05})
