import numpy as np
import pandas as pd
import pytest
from conftest import FILES, ROOT

import bkg


def test_entropy_and_information_of_labels():
    assert bkg.entropy(["a", "b", "a", "c"]) == 1.5
    assert bkg.mutual_information(pd.Series([0.5, 1.5, 0.5, 1.5]), [0, 1, 0, 1]) == 1
    keys = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [5, 5, -5, -5]], np.int8).T
    expected = [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    np.testing.assert_array_equal(bkg.mutual_information_matrix(keys), expected)


def test_guessing_measures():
    assert bkg.guessing_distance([1, 5, 2, 9], 0) == 2
    folder = ROOT / "crates/bkg-metrics/tests/fixtures/guessing-distance/tied-order"
    population, targets, expected = (
        pd.read_csv(folder / f"{name}.csv")
        for name in ("population", "targets", "expected")
    )
    found = bkg.appendix_b(population, targets)
    np.testing.assert_allclose(found, expected["bits_delta_0"], atol=1e-5)
    common = [[0, 0]] * 50 + [[1, 1]] * 20
    assert (
        bkg.best_first_rank(common, [0, 0]) == 0 < bkg.best_first_rank(common, [1, 1])
    )


def test_error_rates_and_linkability():
    """At a threshold of 3, one score of each four is on the wrong side."""
    genuine, impostor = np.array([6, 5, 3, 2])[::-1], [0, 1, 1.5, 4]
    assert bkg.eer(genuine, impostor, similarity=True) == (0.25, 3, 0.25, 0.25)
    assert bkg.eer(genuine, impostor, similarity=False).rate == 0.75
    curve = bkg.det(genuine, impostor, similarity=True)
    assert curve.fnmr[curve.threshold == 5] == 0.5
    assert bkg.rates(genuine, impostor, similarity=True)["auc"] == 14 / 16
    assert bkg.linkability(range(50), range(100, 150))["d_sys"] == pytest.approx(1)
    with pytest.raises(ValueError, match="finite"):
        bkg.eer([1, np.nan], impostor, similarity=True)


def test_time_warping():
    """Repeats cost nothing, and the last points lie (3, 4) apart."""
    a, b = [[0, 0], [1, 1]], np.asfortranarray([[0, 0], [0, 0], [1, 1], [4, 5]])
    assert bkg.warp_distance(a, b) == 5
    np.testing.assert_array_equal(bkg.warp_distances([a, b]), [[0, 5], [5, 0]])
    with pytest.raises(bkg.InputError, match="series 1"):
        bkg.warp_distances([[1.0], []])


def test_labels_and_scores_come_as_scikit_learn_has_them():
    table = FILES / "eer-labels-first" / "scores.csv"
    y_true, y_score = np.loadtxt(table, delimiter=",", skiprows=1).T
    for given in [(y_true, y_score), (y_score, y_true.astype(bool))]:
        with pytest.raises(bkg.InputError, match="labels=y_true, scores=y_score"):
            bkg.eer(*given)
    for labels in [y_true, y_true == 1, np.where(y_true, "target", "nontarget")]:
        assert bkg.eer(labels=labels, scores=y_score).rate == pytest.approx(0.1)
    with pytest.raises(bkg.InputError, match="one for each score"):
        bkg.eer(labels=y_true[1:], scores=y_score)
    three = pd.read_csv(FILES / "label-words" / "three.csv")
    report = bkg.rates(labels=three.label, scores=three.score)
    assert report["forgeries"]["eer"] == pytest.approx(0.445)
