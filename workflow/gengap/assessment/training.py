"""Assessing a table by training: split it under each scenario, test the models, and study the worst scenario."""

import logging
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gengap._support.threads import in_threads
from gengap.assessment import advice
from gengap.assessment.curve import Curve, affordable_folds, difference_error, forecast_rows, learning_curves
from gengap.assessment.encoding import design_rank, standardizer
from gengap.assessment.features import flag_leaks, record_features
from gengap.assessment.fitting import Workbench, suits_threads
from gengap.assessment.independence import signals
from gengap.assessment.independence.likeness import likeness, standardized, strongest
from gengap.assessment.independence.near_copies import find_planted
from gengap.assessment.independence.neighbours import coordinates
from gengap.assessment.independence.search import find_scenarios
from gengap.assessment.judging import record_judgements
from gengap.assessment.metrics import constant_prediction
from gengap.assessment.outlook import extend_curve, plan_rows, planning_goal
from gengap.assessment.record import Record
from gengap.assessment.sample import Sample
from gengap.assessment.scenarios import Scenario
from gengap.assessment.scoring import Holdout, record_tests, worst
from gengap.assessment.settings import Settings
from gengap.assessment.splitting import Partition, forward_folds, random_folds
from gengap.assessment.target import interpret_target, with_metric
from gengap.assessment.trainer import TooFewRows, Trainer, width
from gengap.assessment.wording import quoted
from gengap.bounds import binomial_bound, sample_size, vapnik_bound
from gengap.experiments.settings import Refusal
from gengap.tables.table import Column
from gengap.tables.wording import counted

# The gap between true and training error for which the VC bound is quoted.
VC_GAP = 0.05
# An error below this share of the baseline's is too good to pass without a word.
SUSPICIOUS = 0.02
# A weak dependence in time matters if it adds this share to the loss, or doubles the variance of BURST rows' mean.
HARDER, BURST = 0.2, 16
PLANTED_ROWS = 200


def measure_models(sample: Sample, settings: Settings, record: Record, rng: Generator) -> None:
    sampling, assessing = rng.spawn(2)
    splitting, screening, folding, seeding = assessing.spawn(4)
    target = with_metric(interpret_target(sample, settings), settings)
    trainer = Trainer(sample, target, settings, splitting, seed=int(seeding.integers(2**31)))
    plain, search = find_scenarios(sample, signals.of_table(sample, target), settings, record, sampling)
    logging.getLogger("gengap").info("training and testing")
    is_threaded = suits_threads(len(sample) * width(sample.candidates), [model.name for model in settings.models])

    def together(*steps: Callable[[], Any]) -> list[Any]:
        return [*(in_threads if is_threaded else map)(operator.call, steps)]

    first, scenarios = together(partial(trainer.test, plain), search)
    tests = _tests(trainer, replace(first, scenario=scenarios[0]), scenarios[1:])
    test = worst(tests)
    scenario, train = test.scenario, np.asarray(test.train)
    columns = record_features(sample, scenario, train, record)

    bench = trainer.workbench(columns)
    count = settings.folds or affordable_folds(len(train), width(columns), trainer.outputs(train))
    folds, design = together(partial(_folds, scenario, train, count, folding), partial(_design, bench, columns, train))
    logging.getLogger("gengap").info("learning curves on %s", counted(len(folds), "fold"))
    curves = learning_curves(bench, scenario.units, folds)
    # A model that does badly in another scenario would spoil the promise.
    chosen = min(curves, key=lambda name: (_is_worse_elsewhere(name, test, tests), curves[name].errors[-1]))
    record_tests(tests, test, chosen, settings, record)
    record.overview |= {
        "folds_used": len(folds),
        "bounds": len(curves) * (1 + len(test.classes)),
        "beats_baseline": _beats_baseline(test, chosen, curves[chosen]),
    }
    record_judgements(tests, test, chosen, settings, record)
    if leaking := flag_leaks(columns, target, scenario, screening.permutation(train), record):
        without = trainer.test(scenario, without=leaking)
        record.add("without_leaks", model=without.best, **without.models[without.best])
    points, continuous = coordinates(sample, train[:PLANTED_ROWS])
    if planted := find_planted(points[:, continuous], screening):
        record.add("planted", **planted)
    _warn(test, train, chosen, curves[chosen], record)
    _look_ahead(curves, chosen, test, settings, record)
    if design:
        _contrast(len(train), design, settings, record)


def _tests(trainer: Trainer, plain: Holdout, scenarios: list[Scenario]) -> list[Holdout]:
    tests = [plain]
    for scenario in scenarios:
        try:
            test = trainer.test(scenario)
        except TooFewRows:
            if scenario.kind == "copies":
                raise
            if not scenario.tentative:
                obstacle = "no split can respect that, so the errors may be far too low"
                tests[0] = replace(
                    tests[0], scenario=replace(tests[0].scenario, finding=scenario.finding, obstacle=obstacle)
                )
            continue
        if not scenario.tentative or _order_matters(test, tests):
            tests.append(test)
    return tests


def _is_worse_elsewhere(model: str, headline: Holdout, tests: list[Holdout]) -> bool:
    return max(test.limit(model) for test in tests) > (1 + HARDER) * headline.limit(model) > 0


def _order_matters(latest: Holdout, others: list[Holdout]) -> bool:
    """Whether the latest rows are harder than any others, or a date brings its errors in bursts."""
    losses = latest.scored[latest.best].wrong
    bursts = likeness(standardized(losses)[None], np.arange(len(losses)) // BURST)
    if latest.scenario.column is not None and strongest([bursts], 4) >= 1 / BURST:
        return True
    usual = (other.scored[other.best].by(other.target.plain_metric).losses for other in others)
    return all(advice.exceeds(losses, theirs, by=HARDER) for theirs in usual)


def _folds(scenario: Scenario, train: NDArray, count: int, rng: Generator) -> list[Partition]:
    if scenario.times is None:
        return list(random_folds(train, scenario.units, count, rng))
    if not (folds := list(forward_folds(train, scenario.units, scenario.times, count))):
        raise Refusal("Too few different times to split the training rows into earlier and later ones. Try --no-time.")
    return folds


def _beats_baseline(test: Holdout, model: str, curve: Curve) -> bool:
    """On the test rows, and clearly so together with the validation rows, against the best constant in hindsight."""
    metric = test.target.signal_metric
    parts, seen = [curve.last.by(metric), test.scored[model].by(metric)], np.union1d(curve.last.rows, test.rows)
    constant = [
        replace(part, prediction=constant_prediction(part.target, seen, None, len(part.rows))) for part in parts
    ]
    losses = (np.concatenate([part.losses for part in side]) for side in (parts, constant))
    return parts[1].error < test.baseline(metric).error and advice.beats(*losses)


def _warn(test: Holdout, train: NDArray, model: str, curve: Curve, record: Record) -> None:
    target, tested = test.target, test.scored[model].losses
    if target.classify:
        if len(unseen := np.setdiff1d(target.values[test.rows], target.values[train])):
            names = quoted(*(target.labels[number] for number in unseen))
            record.warn(f"No training row has the class {names}, so every model gets all of it wrong.")
    elif curve.errors[-1] < SUSPICIOUS * target.values[train].std() and "leaks" not in record.tables:
        record.warn("The features give the target almost exactly. Check that it was not computed from them.")
    if advice.exceeds(curve.last.losses, tested, by=0.5) or advice.exceeds(tested, curve.last.losses, by=0.5):
        record.warn(
            f"The test and validation errors of {model} differ by more than chance. The forecasts extend the "
            "validation error, so they may not describe rows like the test rows."
        )


def _look_ahead(curves: dict[str, Curve], chosen: str, test: Holdout, settings: Settings, record: Record) -> None:
    now = test.train_rows or 0
    goal = planning_goal(settings.target_error, min(curves[chosen].errors[-1], test.models[chosen]["error"] or np.inf))
    for name, curve in curves.items():
        bounded = curve.last.largest_loss == 1
        pilot = {"train_errors": curve.train_errors, "test_rows": forecast_rows(curve.last), "bounded": bounded}
        if not (extended := extend_curve(name, curve.rows, curve.errors, now, record, **pilot)):
            continue
        present, from_data = extended
        plan_rows(name, curve.rows, curve.errors, now, goal, record, **pilot)
        rival = min(curves.keys() - {name}, key=lambda other: (curves[other].errors[-1], other), default=None)
        from_model = None
        if rival is not None:
            lead = curve.errors[-1] - curves[rival].errors[-1]
            from_model = advice.model_gain(lead, difference_error(curve, curves[rival]))
        step, decisive = advice.better_step(present, from_data, from_model)
        if not record.overview["beats_baseline"]:
            # A forecast of a curve that is only noise says nothing.
            step, decisive = "better features", False
        gains = {"data": from_data} | ({"model": from_model} if from_model else {})
        ends = {f"{source}_{end}": value for source, gain in gains.items() for end, value in gain._asdict().items()}
        # The intervals assume independent units.
        record.add(
            "advice", model=name, rival=rival, step=step, decisive=decisive and not test.scenario.obstacle, **ends
        )


def _design(bench: Workbench, columns: Sequence[Column], train: NDArray) -> tuple[int, int] | None:
    """The linear model's inputs, and their rank. A vocabulary grows with the rows, so with text there are none."""
    if any(column.is_text for column in columns):
        return None
    features, categorical = bench.features[train], np.zeros(bench.features.shape[1], dtype=bool)
    categorical[np.flatnonzero([each.kind == "category" for each in columns if each.vectors is None])] = True
    encoded = standardizer(features, categorical)(features)
    return encoded.shape[1] + 1, design_rank(encoded)


def _contrast(rows: int, design: tuple[int, int], settings: Settings, record: Record) -> None:
    """The linear model's capacity on the training rows, and what worst-case theory makes of it."""
    inputs, rank = design
    regime = advice.interpolation_regime(rows, rank, inputs)
    record.add("interpolation", rows=rows, inputs=inputs, rank=rank, regime=regime)
    # A rank that the rows have capped says nothing of the space that further rows would span.
    dimension = rank if 2 * rank < rows else inputs
    record.add(
        "vc",
        dimension=dimension,
        gap=VC_GAP,
        rows=sample_size(vapnik_bound, epsilon=VC_GAP, vc_dimension=dimension, delta=settings.delta),
        # The binomial law is widest at one half.
        test_rows=sample_size(binomial_bound, epsilon=0.5 + VC_GAP / 2, risk=0.5 - VC_GAP / 2, delta=settings.delta),
    )
