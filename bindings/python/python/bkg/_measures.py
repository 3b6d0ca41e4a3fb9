"""Measures on arrays. Logarithms are base 2."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, Integers, floats, integers, names, numbered, numeric
from ._errors import InputError
from ._report import Report


class Eer(NamedTuple):
    """The equal error rate, its threshold, and the two rates whose mean it is."""

    rate: float
    threshold: float
    fmr: float
    fnmr: float


class Det(NamedTuple):
    """The false match and false non-match rates at each threshold."""

    threshold: Floats
    fmr: Floats
    fnmr: Floats


def entropy(labels: ArrayLike) -> float:
    """The Shannon entropy of a column of observed labels, of any type."""
    return _native.entropy(numbered(labels, "labels"))


def mutual_information(x: ArrayLike, y: ArrayLike) -> float:
    """The mutual information of two columns of labels. Few rows bias it upwards."""
    return _native.mutual_information(numbered(x, "x"), numbered(y, "y"))


def mutual_information_matrix(keys: ArrayLike) -> Floats:
    """The same for each pair of columns of integers. The diagonal has the entropies."""
    return _native.mutual_information_matrix(integers(keys, "keys", axes=2))


def guessing_distance(weights: ArrayLike, target: int, *, delta: float = 0.0) -> float:
    """log2 of the place of value number `target`, when the likeliest come first.

    `weights` are counts or probabilities, and those within `delta` tie (Ballard et
    al., Section 4.1).
    """
    return _native.guessing_distance(floats(weights, "weights"), target, delta)


def appendix_b(population: ArrayLike, keys: ArrayLike, *, delta: float = 0.0) -> Any:
    """The Guessing Distance of one key, or of each row, by Ballard et al.'s Appendix B.

    `population` has other people's keys. It is told the key's values, so it is a
    measure and no attack.
    """
    others = integers(population, "population", axes=2)
    return _per_key(keys, lambda rows: _native.appendix_b(others, rows, delta))


def best_first_rank(
    population: ArrayLike, keys: ArrayLike, *, subjects: ArrayLike | None = None
) -> Any:
    """An estimate of log2 of the guesses that one key, or each row, costs.

    The attacker models `population`, and tries the likeliest keys first. If a person
    has several rows there, `subjects` must say whose each is. Give the elements from
    before any hash.
    """
    others = integers(population, "population", axes=2)
    owners = None if subjects is None else numbered(subjects, "subjects").tolist()
    return _per_key(keys, lambda rows: _native.best_first_ranks(others, rows, owners))


def eer(
    genuine: ArrayLike | None = None,
    impostor: ArrayLike | None = None,
    *,
    similarity: bool | None = None,
    labels: ArrayLike | None = None,
    scores: ArrayLike | None = None,
) -> Eer:
    """The equal error rate. `similarity` says whether a higher score is better.

    Give the `genuine` scores and the `impostor` scores. Or give `labels=y_true` and
    `scores=y_score`, as scikit-learn has them: 1 is genuine, and higher is better
    unless `similarity=False`. Of three classes, this takes the impostors.
    """
    own, others, _, is_up = _sides(genuine, impostor, similarity, labels, scores)
    return Eer(*_native.eer(own, others, is_up))


def det(
    genuine: ArrayLike | None = None,
    impostor: ArrayLike | None = None,
    *,
    similarity: bool | None = None,
    labels: ArrayLike | None = None,
    scores: ArrayLike | None = None,
    points: int = 200,
) -> Det:
    """The detection error trade-off in at most so many `points`, of scores as `eer`'s."""
    own, others, _, is_up = _sides(genuine, impostor, similarity, labels, scores)
    return Det(*np.reshape(_native.det(own, others, is_up, points), (-1, 3)).T)


def rates(
    genuine: ArrayLike | None = None,
    impostor: ArrayLike | None = None,
    *,
    similarity: bool | None = None,
    labels: ArrayLike | None = None,
    scores: ArrayLike | None = None,
) -> Report:
    """The report of `bkg rates`, of scores as `eer`'s: "eer", "auc", and plots.

    Scores that are labelled "forgery" or "spoof" have theirs under "forgeries".
    """
    return Report(_native.rates(*_sides(genuine, impostor, similarity, labels, scores)))


def linkability(mated: ArrayLike, non_mated: ArrayLike, *, seed: int = 0) -> Report:
    """The report of `bkg link`: "d_sys", "maximal_linkability", and plots.

    The scores are of pairs of templates with one owner, and with two.
    """
    scores = floats(mated, "mated"), floats(non_mated, "non_mated")
    return Report(_native.linkability(*scores, seed))


def warp_distance(a: ArrayLike, b: ArrayLike, *, band: int | None = None) -> float:
    """The dynamic time warping distance of two series, each with a row per point.

    It is the root of the least sum of squared distances. `band` limits the warp.
    """
    return _native.warp_distance(_series(a), _series(b), band)


def warp_distances(series: Iterable[ArrayLike], *, band: int | None = None) -> Floats:
    """The square matrix of `warp_distance` between all pairs, on every core."""
    return _native.warp_distances([_series(points) for points in series], band)


def _sides(
    genuine: ArrayLike | None,
    impostor: ArrayLike | None,
    similarity: bool | None,
    labels: ArrayLike | None,
    scores: ArrayLike | None,
) -> tuple[Floats, Floats, Floats | None, bool]:
    """The genuine scores, impostors', any forgeries', and whether higher is better."""
    if labels is not None and scores is not None and genuine is impostor is None:
        is_text = np.asarray(labels).dtype.kind not in "biuf"
        given = names(labels, "labels") if is_text else floats(labels, "labels")
        sides = _native.sides(given, floats(scores, "scores"))
        return *sides, similarity is None or similarity
    if genuine is None or impostor is None or labels is not None or scores is not None:
        raise TypeError("give genuine and impostor, or else labels= and scores=")
    own, others = floats(genuine, "genuine"), floats(impostor, "impostor")
    if _native.are_labels_and_scores(own, others):
        raise InputError(
            "one of these is labels, where genuine and impostor scores are expected; "
            "pass labels=y_true, scores=y_score"
        )
    if similarity is None:
        raise TypeError("pass similarity=True if a higher score is better, or False")
    return own, others, None, similarity


def _series(points: ArrayLike) -> Floats:
    array = numeric(points, "series")
    return floats(array[:, None] if array.ndim == 1 else array, "series", axes=2)


def _per_key(
    keys: ArrayLike, measure: Callable[[Integers], list[float]]
) -> float | Floats:
    array = numeric(keys, "keys")
    figures = measure(integers(np.atleast_2d(array), "keys", axes=2))
    return figures[0] if array.ndim == 1 else np.array(figures)
