import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gengap._support.progress import progress
from gengap.experiments.implicit_min_norm.settings import Settings
from gengap.experiments.tidy import MAIN, Row, Tables, rows
from gengap.implicit.least_squares import descent_limit, flow_risk, ridge_risk
from gengap.implicit.sparse import min_l1_fit
from gengap.linear.spectral import ridge_path
from gengap.nets.schedule import evaluation_steps
from gengap.regularizers import early_stopping_formula, early_stopping_path
from gengap.spectra.isotropic import optimal_ridge


def compute(settings: Settings, rng: Generator) -> Tables:
    stops = np.array(evaluation_steps(settings.steps, per_decade=6)[1:])
    norms = [0, *settings.start_norms]
    tables: Tables = {MAIN: [], "stopping": [], "tuned": []}
    for trial in progress(range(settings.trials), "trials"):
        features = rng.standard_normal((settings.samples, settings.dimension))
        signal, direction = (row / np.linalg.norm(row) for row in rng.standard_normal((2, settings.dimension)))
        noise = settings.noise * rng.standard_normal(settings.samples)
        truths = {"planted": signal, "noise": np.zeros_like(signal)} if settings.noise else {"planted": signal}
        targets = {labels: features @ truth + noise for labels, truth in truths.items()}
        maps, ends = _descents(features, [*targets.values()], starts := np.outer(norms, direction), stops)
        found: Tables = {MAIN: [], "stopping": [], "tuned": _tuned(settings, features)}
        for (labels, truth), end in zip(truths.items(), ends, strict=True):
            fits = _interpolants(settings, features, targets[labels], truth, starts, end)
            found[MAIN] += [{"labels": labels} | row for row in fits]
            found["stopping"] += [{"labels": labels} | row for row in _stopping(settings, features, truth, maps, stops)]
        for name, table in found.items():
            tables[name] += [{"trial": trial} | row for row in table]
    return tables


def _descents(features: NDArray, targets: list[NDArray], starts: NDArray, stops: NDArray) -> tuple[NDArray, NDArray]:
    """At each stop, the map from any labels to their fit. And for each of the targets, the end from each start.

    Descent is linear in the labels, so its runs on the unit vectors give that map. All runs share one loop.
    """
    samples, dimension = features.shape
    labels = np.vstack([np.eye(samples), np.repeat(targets, len(starts), axis=0)])
    first = np.vstack([np.zeros_like(features), *[starts] * len(targets)])
    path = early_stopping_path(features, labels.T, stops, start=first.T)
    return path[..., :samples], path[-1, :, samples:].T.reshape(len(targets), len(starts), dimension)


def _interpolants(
    settings: Settings, features: NDArray, targets: NDArray, truth: NDArray, starts: NDArray, ends: NDArray
) -> list[Row]:
    """Where descent ends from each start, beside the closed form and the fit with the least ℓ₁ norm."""
    limits = np.array([descent_limit(features, targets, start=start) for start in starts])
    spectrum = np.linalg.svdvals(features) ** 2
    return rows(
        start_norm=np.array([0, *settings.start_norms]),
        norm=np.linalg.norm(ends, axis=1),
        train_error=np.mean((ends @ features.T - targets) ** 2, axis=1),
        risk=np.sum((ends - truth) ** 2, axis=1),
        distance_left=np.linalg.norm(ends - limits, axis=1) / np.linalg.norm(starts - limits, axis=1),
        distance_bound=(1 - spectrum[-1] / spectrum.sum()) ** settings.steps,
        from_min_norm=np.linalg.norm(ends - limits[0], axis=1) / np.linalg.norm(limits[0]),
        l1_risk=np.sum((min_l1_fit(features, targets) - truth) ** 2),
    )


def _stopping(settings: Settings, features: NDArray, truth: NDArray, maps: NDArray, stops: NDArray) -> list[Row]:
    """The expected risk of descent, of gradient flow at the same time t, and of ridge with the penalty 1 / t."""
    samples, identity = settings.samples, np.eye(settings.samples)
    times = stops * samples / np.sum(features**2)

    def risk(maps: NDArray) -> NDArray:
        bias = np.sum((maps @ (features @ truth) - truth) ** 2, axis=1)
        return bias + settings.noise**2 * np.sum(maps**2, axis=(1, 2))

    limit, ridge = np.linalg.pinv(features), ridge_path(features, identity, samples / times)
    paths = {"descent": maps, "formula": early_stopping_formula(features, identity, stops), "ridge": ridge}
    return rows(
        step=stops,
        **{f"{name}_risk": risk(path) for name, path in paths.items()},
        flow_risk=flow_risk(features, times, truth=truth, noise=settings.noise),
        min_norm_risk=risk(limit[None]),
        ridge_bound=1 / (1 + times * np.linalg.svdvals(features)[-1] ** 2 / samples),
        **{
            f"{name}_distance": np.linalg.matrix_norm(path - limit) / np.linalg.matrix_norm(limit)
            for name, path in paths.items()
        },
    )


def _tuned(settings: Settings, features: NDArray) -> list[Row]:
    """The least risks of flow and ridge on these features, for a signal in a random direction."""
    # Without noise the best penalty is 0, for which a tiny one stands in.
    penalty = optimal_ridge(settings.dimension / settings.samples, noise=settings.noise) or 1e-12
    return rows(
        flow_risk=flow_risk(features, np.geomspace(0.01, 100, 401) / penalty, truth=1, noise=settings.noise).min(),
        ridge_risk=ridge_risk(features, penalty, truth=1, noise=settings.noise),
    )
