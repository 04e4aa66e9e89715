import numpy as np
import pytest

from helpers.datasets import data_folder, load_dataset


def needs(file):
    path = data_folder() / file
    return pytest.mark.skipif(not path.exists(), reason=f"{file} is not under EVOBOOK_DATA")


def test_german_credit():
    d = load_dataset("german_credit")
    assert (d.features.shape, d.features.dtype, d.task) == ((1000, 61), np.float32, "binary")
    assert d.classes[1] == "good" and d.target.sum() == 700 and d.test_rows is None
    first = dict(zip(d.feature_names, d.features[0], strict=True))
    assert (first["amount"], first["age"], first["purpose=A43"]) == (1169, 67, 1)
    one_hot = ["=" in name for name in d.feature_names]
    assert (d.features[:, one_hot].sum(axis=1) == 13).all()


def test_spambase():
    d = load_dataset("spambase")
    assert d.features.shape == (4601, 57) and d.classes[1] == "spam" and d.target.sum() == 1813
    assert len(d) - len(np.unique(np.c_[d.duplicate_groups, d.target], axis=0)) == 391


@needs("nsl_kdd/KDDTest+.txt")
@needs("nsl_kdd/KDDTrain+.txt")
def test_nsl_kdd():
    d = load_dataset("nsl_kdd")
    assert d.features.shape == (125_973 + 22_544, 122) and d.classes[1] == "normal"
    assert d.target[d.test_rows].sum() == 9_711 and d.target.sum() == 67_343 + 9_711
    assert "difficulty" not in d.feature_names


@needs("cifar10/cifar-10-batches-bin/test_batch.bin")
def test_cifar10():
    d = load_dataset("cifar10")
    assert (d.features.shape, d.features.dtype) == ((60_000, 32, 32, 3), np.uint8)
    assert (np.bincount(d.target[d.test_rows]) == 1000).all()
    assert d.classes[d.target[0]] == "frog" and d.features[0, 0, 0].tolist() == [59, 62, 63]


@pytest.mark.parametrize(
    "name, digest",
    [
        ("german_credit", "302e9c031561f03f"),
        ("spambase", "33ccd4b04c48cf15"),
        pytest.param("nsl_kdd", "07477d769938baa8", marks=needs("nsl_kdd/KDDTest+.txt")),
    ],
)
def test_the_values_are_those_behind_the_published_runs(name, digest):
    assert load_dataset(name).digest.startswith(digest)


def test_a_misspelt_name_lists_the_choices():
    with pytest.raises(ValueError, match="german_credit, spambase, nsl_kdd, cifar10"):
        load_dataset("german")


def test_a_named_set_refuses_table_options():
    with pytest.raises(ValueError, match="fixed columns"):
        load_dataset("spambase", "word_freq_all")
