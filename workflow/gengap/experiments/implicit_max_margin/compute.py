import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gengap.data.separable import planted_margin, split_gaussian
from gengap.experiments.implicit_max_margin.settings import Settings
from gengap.experiments.tidy import MAIN, Tables, rows
from gengap.implicit.margin import hard_margin_svm, logistic_asymptote, logistic_descent, safe_step


def compute(settings: Settings, rng: Generator) -> Tables:
    # Counted back from the end, so that the last decade begins at a stop.
    stops = np.unique((settings.steps // 10 ** (np.arange(40) / 4)).clip(min=1).astype(int))
    shape = settings.samples, settings.dimension
    plane = planted_margin(rng, settings.samples, 2)
    sets = {}
    for trial in range(settings.trials):
        sets["planted", trial] = planted_margin(rng, *shape)
        sets["Gaussian", trial] = split_gaussian(rng, *shape, gap=settings.gap)
    # One loop trains all sets at once. Coordinates that are always zero leave the plane's descent as it is.
    padded = np.pad(plane, [(0, 0), (0, settings.dimension - 2)])
    *paths, in_plane = logistic_descent([*sets.values(), padded], stops).swapaxes(0, 1)

    measured = []
    for ((kind, trial), signed), path in zip(sets.items(), paths, strict=True):
        svm = hard_margin_svm(signed).weights
        theory = logistic_asymptote(signed, stops) if kind == "planted" else np.full_like(path, np.nan)
        margins = path @ signed.T
        # w = ŵ ln t + w̃ makes this quotient ŵ, long before w itself points that way.
        earlier = settings.steps // 10
        increment = (path[-1] - path[stops == earlier][0]) / np.log(settings.steps / earlier)
        measured += rows(
            kind=kind,
            trial=trial,
            step=stops,
            train_error=np.mean(margins <= 0, axis=1),
            loss=np.logaddexp(0, -margins).sum(axis=1),
            loss_theory=svm @ svm / (safe_step(signed) * stops),
            margin_share=margins.min(axis=1) / np.linalg.norm(path, axis=1) * np.linalg.norm(svm),
            angle=_angle(path, svm),
            angle_theory=_angle(theory, svm),
            from_theory=np.linalg.norm(path - theory, axis=1) / np.linalg.norm(svm),
            neglected=_neglected(signed, theory) if kind == "planted" else np.nan,
            increment_error=np.linalg.norm(increment - svm) / np.linalg.norm(svm),
        )
    return {MAIN: measured} | _picture(plane, in_plane, stops)


def _angle(path: NDArray, svm: NDArray) -> NDArray:
    along = path @ svm / (svm @ svm)
    return np.arctan2(np.linalg.norm(path - np.outer(along, svm), axis=1), along * np.linalg.norm(svm))


def _neglected(signed: NDArray, theory: NDArray) -> NDArray:
    """The share of the pull that the asymptote gets wrong, by counting only support vectors and only as exp(−w·z)."""
    pulls = np.exp(-theory @ signed.T)
    support, others = np.hsplit(pulls, [signed.shape[1]])
    return support.max(axis=1) + others.sum(axis=1) / support.sum(axis=1)


def _picture(signed: NDArray, path: NDArray, stops: NDArray) -> Tables:
    labels = np.resize([1, -1], len(signed))
    svm, multipliers = hard_margin_svm(signed)
    x, y = labels * signed.T
    return {
        "points": rows(x=x, y=y, label=labels, support=multipliers > 0),
        "plane": rows(step=stops, x=path[:, 0], y=path[:, 1], svm_x=svm[0], svm_y=svm[1]),
    }
