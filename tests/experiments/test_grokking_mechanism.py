"""The analysis of a transformer built by hand to add by known frequencies, and of networks it does not apply to."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gengap.data.modular import operation_table
from gengap.experiments.grokking_mechanism import interpret
from gengap.experiments.grokking_mechanism.compute import compute
from gengap.experiments.grokking_mechanism.settings import Settings
from gengap.experiments.grokking_transformer import interpret as training
from gengap.experiments.grokking_transformer.settings import Settings as SourceSettings
from gengap.experiments.results import Results
from gengap.experiments.tidy import Source
from gengap.nets.transformer import transformer_parameters
from gengap.pipeline.config import reading
from gengap.pipeline.config.loading import Config
from rendering import render

DEFAULTS = Config([]).experiment("grokking_transformer").points()[0]
PAPER = DEFAULTS | reading.read_layer(reading.DEFAULTS.with_name("paper.yaml"))["experiments"]["grokking_transformer"]
del PAPER["repeats"]
MODULUS, KEYS, PHASES = 37, [3, 10, 14], 16
SIZES = {"width": 32, "heads": 1, "mlp_width": len(KEYS) * PHASES}
UNTRAINED = transformer_parameters(np.random.default_rng(0), tokens=MODULUS, **SIZES)


def adder():
    """Uniform attention sums the circles, and a unit with phase φ is relu(cos(ωx − φ) + cos(ωy − φ)).

    Its second harmonic in φ is a positive multiple of cos(ω(x + y) − 2φ), which the unit's read-out picks up.
    """
    w = {name: np.zeros_like(array) for name, array in UNTRAINED.items()}
    w["value"][:, 0] = w["output"][:] = np.eye(SIZES["width"])
    phases = 2 * np.pi * np.arange(PHASES) / PHASES
    for index, key in enumerate(KEYS):
        angles = 2 * np.pi * key * np.arange(MODULUS) / MODULUS
        units = slice(index * PHASES, (index + 1) * PHASES)
        for axis, wave in enumerate([np.cos, np.sin], start=2 * index):
            w["embedding"][:-1, axis] = w["unembedding"][16 + axis, :-1] = wave(angles)
            w["mlp_in"][axis, units], w["mlp_out"][units, 16 + axis] = wave(phases), 30 * wave(2 * phases)
    return w


def analyse(last, operation="x+y"):
    source = SourceSettings(**DEFAULTS | SIZES | {"modulus": MODULUS, "operation": operation})
    seen = np.random.default_rng(0).random(len(operation_table(operation, MODULUS)[0])) < 0.5
    arrays = {name: np.stack([UNTRAINED[name], last[name]]) for name in last}
    settings = Settings(key_ratio=0.05, circles=2)
    tables = compute(settings, None, Source(source, arrays | {"steps": np.array([0, 100]), "seen": seen}))
    return Results(settings, {name: pd.DataFrame(rows).assign(repeat=0) for name, rows in tables.items()}, source)


def test_planted_frequencies_are_found_and_carry_the_answer():
    results = analyse(adder())
    assert next(interpret.tables(results)).frame["Key frequencies"].item() == "3, 10, 14"
    end = results.data.iloc[-1]
    assert end.restricted_accuracy == 1
    assert end.excluded_accuracy < 0.2
    # The last two claims are about a history, which this network lacks.
    assert [claim.evidence.verdict for claim in interpret.claims(results)] == 5 * ["holds"] + 2 * ["inconclusive"]


def published_verdicts(claims):
    return [claim.evidence.verdict for claim in claims if claim.kind == "published figure"]


@pytest.mark.parametrize(("keys", "verdict"), [(KEYS, "holds"), (KEYS[:2], "fails"), (range(1, 7), "fails")])
def test_the_count_of_key_frequencies_is_compared_with_the_published_one(keys, verdict):
    results = analyse(adder())
    assert published_verdicts(interpret.claims(results)) == []
    results.tables["spectrum"]["key"] = results.tables["spectrum"].frequency.isin(keys)
    assert published_verdicts(interpret.claims(replace(results, source=SourceSettings(**PAPER)))) == [verdict]


@pytest.mark.parametrize(
    ("decay", "memorized", "loss", "verdicts"),
    [
        (1, 140, 2e-7, ["holds", "holds"]),
        (1, 280, 3.3e-7, ["fails", "fails"]),
        (1, 140, 1.6e-7, ["holds", "fails"]),
        (0.5, 200, 2e-7, []),
    ],
)
def test_training_is_compared_with_the_published_run(decay, memorized, loss, verdicts):
    run, end = {"repeat": 0, "weight_decay": decay}, PAPER["steps"]
    curve = {"step": [memorized, end], "test_accuracy": [0.1, 1], "test_loss": [9, loss], "weight_norm": [9, 5]}
    events = {"memorized": memorized, "generalized": end, "last_step": end, "mirror_leak": 0.3, "diverged": False}
    tables = {"main": pd.DataFrame(run | curve), "runs": pd.DataFrame([run | events])}
    claims = training.claims(Results(SourceSettings(**PAPER), tables))
    assert [claim.evidence.verdict for claim in claims if "Nanda" in claim.sentence] == verdicts


@pytest.mark.parametrize(("operation", "warning"), [("x+y", "has not generalized"), ("x*y", "not a sum")])
def test_says_so_where_there_is_nothing_to_explain(operation, warning):
    results = analyse(UNTRAINED, operation)
    assert {claim.evidence.verdict for claim in interpret.claims(results)} == {"inconclusive"}
    caption, _ = render(interpret.FURTHER_PLOTS["circles"], results)
    assert warning in caption


def test_heads_that_do_not_divide_the_width_are_refused():
    with pytest.raises(ValueError, match="heads"):
        SourceSettings(**DEFAULTS | {"heads": 3})
