"""A lone experiment's figures are drawn on several cores."""

import pytest

from gengap._support.threads import processors
from project import ROOT, Project

pytestmark = pytest.mark.skipif(processors() < 2, reason="needs a spare core")

SWEPT = "experiments: {pac_tables: {trials: 20, sweep: {literals: [2, 3]}}}\n"


def test_the_files_are_those_that_one_core_draws(tmp_path):
    outputs = []
    for cores in (1, 2):
        project = Project.copied_from(ROOT, tmp_path / str(cores))
        project.run("pac_tables", config=SWEPT, cores=cores)
        outputs.append(project.outputs())
    assert sum(name.endswith(".svg") for name in outputs[0]) == 5
    assert outputs[0] == outputs[1]


def test_a_figure_that_fails_in_a_fork_fails_the_job_with_its_own_message(tmp_path):
    project = Project.copied_from(ROOT, tmp_path)
    run = project.attempt("pac_tables", config=SWEPT + "figures: {pac_tables: {panels: [rates.z]}}", cores=2)
    assert run.status != 0
    assert "figures.pac_tables.panels" in run.printed
    assert not [name for name in project.outputs() if name.startswith("figures")]
