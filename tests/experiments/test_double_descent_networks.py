import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng

from gengap.experiments.double_descent_epochs import interpret as by_epoch
from gengap.experiments.double_descent_network import interpret as by_width
from gengap.experiments.double_descent_network.compute import compute
from gengap.experiments.double_descent_network.settings import Settings
from gengap.experiments.results import Results
from gengap.pipeline.config.loading import Config
from gengap.pipeline.config.reading import DEFAULTS, read_layer
from rendering import render


def settings_of(config, **changes):
    asked = Config([read_layer(DEFAULTS.with_name(config))]).experiment("double_descent_network")
    return Settings(**asked.points()[-1] | changes)


def measured(settings):
    data = pd.DataFrame(compute(settings, default_rng(0))["main"])
    return Results(settings, {"main": data.assign(repeat=0, label_noise=settings.label_noise)})


def test_a_width_trains_the_same_whichever_others_are_listed():
    alone, together = (measured(settings_of("smoke.yaml", widths=widths)).data for widths in ([4], [2, 4]))
    pd.testing.assert_frame_equal(alone, together.query("width == 4").reset_index(drop=True))
    assert set(alone.parameters) == {4**2 + 52 * 4 + 10}


@pytest.mark.parametrize("module", [by_width, by_epoch])
def test_diverged_runs_are_reported_and_decide_nothing(module):
    results = measured(settings_of("smoke.yaml", widths=[8], epochs=3, learning_rate=100))
    assert results.data.diverged.iloc[-1]
    assert {claim.evidence.verdict for claim in module.claims(results)} == {"inconclusive"}
    (table,) = module.tables(results)
    assert "diverged" in table.caption + table.frame.to_csv()
    for plot in [module.plot, *getattr(module, "FURTHER_PLOTS", {}).values()]:
        assert "diverged (width 8)" in render(plot, results)[0]


def test_the_published_errors_are_checked_at_the_published_settings_only():
    def verdicts(settings):
        curve = {"width": [16, 47, 300], "test_accuracy": 1 - np.array([0.49, 0.50, 0.45]), "epoch": settings.epochs}
        rest = {"repeat": 0, "label_noise": 0.15, "train_accuracy": 1, "test_loss": 1, "diverged": False}
        claims = by_width.claims(Results(settings, {"main": pd.DataFrame(curve | rest)}))
        return [claim.evidence.verdict for claim in claims if claim.kind == "published figure"]

    assert verdicts(settings_of("paper.yaml")) == ["holds", "fails", "holds"]
    assert verdicts(settings_of("paper.yaml", epochs=100)) == []


def test_a_batch_larger_than_the_sample_is_refused():
    with pytest.raises(ValueError, match="batch_size"):
        settings_of("config.yaml", samples=10)
