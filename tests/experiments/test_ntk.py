import itertools
import math
from importlib import import_module

import pytest

from gengap.pipeline.config.loading import Config
from gengap.pipeline.results.gather import computed
from gengap.pipeline.results.points import by_point
from rendering import render

DIVERGING = {
    "ntk_width": {"activation": "erf", "widths": 64},
    "ntk_feature_learning": {"width": 16, "widths": 16, "samples": 10, "test_samples": 5, "learning_rate": 100},
}


@pytest.mark.parametrize("name", DIVERGING)
def test_runs_that_all_diverge_are_drawn_and_decide_nothing(name, monkeypatch):
    if name == "ntk_width":
        # No allowed step size is sure to diverge, so here the first step counts as having done so.
        norms = itertools.cycle([1, 1, math.inf])
        monkeypatch.setattr("gengap.nets.training.weight_norm", lambda _: next(norms))
    asked = Config([{"experiments": {name: DIVERGING[name] | {"trials": 2, "steps": 50}}}]).experiment(name)
    module = import_module(f"gengap.experiments.{name}.interpret")
    tables = computed(asked)
    ((_, results),) = by_point(asked, tables, getattr(module, "COMPARES", ()))
    assert results.data.diverged.all()
    assert {claim.evidence.verdict for claim in module.claims(results)} == {"inconclusive"}
    assert "diverged" in next(module.tables(results)).caption
    for plot in (module.plot, *module.FURTHER_PLOTS.values()):
        render(plot, results)
