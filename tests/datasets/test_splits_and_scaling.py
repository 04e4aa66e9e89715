import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from helpers.datasets import Dataset, fit_scaler, load_dataset, split_rows, subsample_rows


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(5, 60), min_size=2, max_size=5), st.floats(0.2, 0.8), st.integers(0, 9))
def test_a_split_is_an_exact_stratified_partition(counts, fraction, seed):
    y = np.repeat(np.arange(len(counts)), counts)
    d = Dataset.from_arrays(np.arange(len(y))[:, None], y)
    kept, held = split_rows(d, None, fraction, seed)
    assert sorted([*kept, *held]) == list(range(len(y)))
    assert len(held) == round(fraction * len(y))
    assert np.abs(np.bincount(y[held]) - fraction * np.array(counts)).max() < 2
    assert set(y[kept]) == set(y[held]) == set(y)
    assert np.array_equal(held, split_rows(d, None, fraction, seed)[1])


def test_duplicates_stay_on_one_side_unless_asked():
    d = load_dataset("spambase")

    def shared(kept, held):
        return {row.tobytes() for row in d.features[kept]} & {r.tobytes() for r in d.features[held]}

    assert not shared(*split_rows(d, None, 0.2, 0))
    kept, held = split_rows(d, None, 0.2, 0, keep_duplicates_together=False)
    assert (len(kept), len(held)) == (3681, 920) and shared(kept, held)


def test_a_table_of_few_distinct_rows_is_split_row_by_row():
    x = np.random.default_rng(0).integers(0, 2, (200, 2))
    d = Dataset.from_arrays(x, x[:, 0] ^ x[:, 1])
    kept, held = split_rows(d, None, 0.25, 0)
    assert len(held) == 50 and len(np.unique(x[kept], axis=0)) == 4


def test_nested_splits_and_subsamples_stay_within_their_rows():
    d = load_dataset("german_credit")
    train, _ = split_rows(d, None, 1 / 3, 0)
    assert set(np.concatenate(split_rows(d, train, 0.3, [0, 1]))) == set(train)
    sample = subsample_rows(d, train, 100, 0)
    assert len(sample) == 100 and set(sample) < set(train) and d.target[sample].sum() == 70
    assert not np.array_equal(sample, subsample_rows(d, train, 100, 1))
    assert np.array_equal(subsample_rows(d, train, 5000, 0), train)


def test_a_numeric_target_is_split_across_its_range():
    d = Dataset.from_arrays(np.arange(1000)[:, None], np.arange(1000) / 2)
    _, held = split_rows(d, None, 0.2, 0)
    assert d.task == "regression" and (np.bincount(held // 100) == 20).all()


@pytest.mark.parametrize(
    "method, oracle",
    [("minmax", MinMaxScaler), ("standard", StandardScaler), ("none", FunctionTransformer)],
)
def test_scaling_matches_scikit_learn_fitted_on_training_rows(method, oracle):
    random = np.random.default_rng(0)
    x = random.normal(50, 20, (80, 5)).astype(np.float32)
    x[:, 1], x[::7, 2], x[70, 3], x[75, 0] = 3, np.nan, np.nan, 1e6
    d = Dataset.from_arrays(x, np.arange(80) % 2)
    expected = make_pipeline(SimpleImputer(strategy="median"), oracle()).fit(x[:60]).transform(x)
    scaled = fit_scaler(d, np.arange(60), method)(d.features)
    assert scaled.dtype == np.float32 and np.isnan(d.features).any()
    np.testing.assert_allclose(scaled, expected, rtol=1e-5, atol=1e-5)


def test_images_stay_bytes_until_they_are_scaled():
    d = Dataset.from_arrays(np.full((10, 4, 4, 3), 51, np.uint8), np.arange(10) % 2)
    assert d.features.dtype == np.uint8
    np.testing.assert_allclose(fit_scaler(d, np.arange(5))(d.features), 0.2)


def test_the_digest_follows_the_contents_alone():
    x, y = np.arange(20.0).reshape(10, 2), np.arange(10) % 2
    digest = Dataset.from_arrays(x, y).digest
    assert Dataset.from_arrays(x, y, name="other").digest == digest
    assert Dataset.from_arrays(x + 1, y).digest != digest != Dataset.from_arrays(x, 1 - y).digest
