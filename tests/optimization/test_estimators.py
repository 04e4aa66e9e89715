import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_iris
from sklearn.model_selection import GridSearchCV, KFold, learning_curve
from sklearn.utils.estimator_checks import check_estimator

from helpers import optimization as o

METHODS = ["backprop", "hill_climbing", "annealing", "genetic"]


@pytest.mark.parametrize("kind", [o.NetworkClassifier, o.NetworkRegressor])
@pytest.mark.parametrize("method", METHODS)
def test_scikit_learns_checks_pass(kind, method):
    results = check_estimator(kind((4,), method, budget=4000, epochs=30), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_grid_search_compares_the_methods():
    iris = load_iris(as_frame=True)
    labels = iris.target_names[iris.target]
    grid = {"method": [*METHODS, o.Genetic(population=30)]}
    search = GridSearchCV(o.NetworkClassifier(random_state=0), grid, cv=3).fit(iris.data, labels)
    assert search.cv_results_["mean_test_score"].min() > 0.88
    assert set(search.predict(iris.data)) == set(labels)


def test_a_learning_curve_rises():
    model = o.NetworkRegressor((3,), "annealing", budget=3000, l2=0.01, random_state=0)
    *_, scores = learning_curve(
        model, *load_diabetes(return_X_y=True), train_sizes=[15, 290], cv=KFold(3)
    )
    assert scores[0].mean() < 0.4 < scores[1].mean()


@pytest.mark.parametrize("method", ["backprop", "annealing"])
def test_a_fit_without_a_random_state_records_the_seed_that_repeats_it(method):
    x, y = load_iris(return_X_y=True)
    model = o.NetworkClassifier((4,), method, budget=50, epochs=2)
    first, second = (clone(model).fit(x, y) for _ in range(2))
    assert first.loss_ != second.loss_
    again = model.set_params(random_state=first.result_.seed).fit(x, y)
    np.testing.assert_array_equal(again.weights_, first.weights_)


def test_a_large_offset_changes_nothing():
    """In float32, all of these times are one number."""
    seconds = np.arange(60.0)[:, None]
    model = o.NetworkRegressor((4,), "annealing", budget=2000, random_state=0)
    near, far = (
        clone(model).fit(seconds + offset, seconds[:, 0] + offset).predict(seconds + offset)
        - offset
        for offset in (0, 1.7e9)
    )
    np.testing.assert_allclose(far, near, atol=1e-4)
    np.testing.assert_allclose(far, seconds[:, 0], atol=3)


def test_a_saved_model_holds_no_training_rows():
    x = np.random.default_rng(0).normal(size=(20_000, 10))
    model = o.NetworkClassifier(method="hill_climbing", budget=10).fit(x, x[:, 0] > 0)
    assert len(pickle.dumps(model)) < 30_000
