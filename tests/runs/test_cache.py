import dataclasses
import math
import os
import random
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers.runs import Cache, Workers, code_digest
from helpers.runs.digests import value_digest


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVOBOOK_CACHE", str(tmp_path / "cache"))


def test_values_return_exactly():
    frame = pd.DataFrame({"a": np.float32([0.1, np.nan]), "b": ["é", "=1"]}, index=[3, 5])
    array = np.arange(6, dtype=np.uint8).reshape(2, 3)
    Cache("c").put_many({"k": {"frame": frame, "rest": [array, math.inf, math.nan, 0.1 + 0.2]}})
    found = Cache("c").get_many(["k", "absent"])
    assert list(found) == ["k"]
    pd.testing.assert_frame_equal(found["k"]["frame"], frame)
    np.testing.assert_array_equal(found["k"]["rest"][0], array, strict=True)
    np.testing.assert_equal(found["k"]["rest"][1:], [math.inf, math.nan, 0.1 + 0.2])


def test_any_other_ingredient_misses():
    @dataclasses.dataclass
    class First:
        rate: float

    @dataclasses.dataclass
    class Second:
        rate: float

    large = np.zeros(5000)
    ingredients = [1, "1", [1], First(1), First(2), Second(1), large, large.astype("float32")]
    ingredients.append(np.where(np.arange(5000) == 2500, 1, large))
    Cache("c", ingredients[0]).put_many({"k": 1})
    assert Cache("c", ingredients[0]).get_many(["k"]) == {"k": 1}
    assert not any(Cache("c", other).get_many(["k"]) for other in ingredients[1:])
    assert len(set(map(value_digest, ingredients))) == len(ingredients)


def test_a_package_digest_follows_its_own_source_only(tmp_path, monkeypatch):
    for name in ("study_one/inner/trainer.py", "study_one/__init__.py", "study_two/__init__.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("RATE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    before = code_digest("study_one"), code_digest("study_two")
    (tmp_path / "study_one/inner/trainer.py").write_text("RATE = 2")
    assert code_digest("study_one") != before[0]
    assert code_digest("study_two") == before[1]


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_cache_heals_and_never_answers_wrongly(seed):
    values = {f"key {i}": [i] * 20 for i in range(200)}
    cache = Cache("c")
    cache.put_many(values)
    chance, content = random.Random(seed), bytearray(cache.path.read_bytes())
    if seed % 3 == 0:
        del content[chance.randrange(len(content)) :]
    else:
        for _ in range(20):
            content[chance.randrange(4096 if seed % 3 == 1 else len(content))] ^= 1 << seed % 8
    cache.path.write_bytes(content)
    assert all(values[key] == value for key, value in cache.get_many(values).items())
    cache.put_many({"new": 1})
    assert cache.get_many(["new"]) == {"new": 1}


def test_two_processes_share_a_cache():
    def write(cache, owner):
        for index in range(200):
            cache.put_many({f"{owner} {index}": index, f"both {index}": index})

    with Workers(2) as workers:
        workers.map(write, ["a", "b"], shared=Cache("c"))
    expected = {f"{owner} {i}": i for owner in ("a", "b", "both") for i in range(200)}
    assert Cache("c").get_many(expected) == expected


def test_map_computes_each_job_once_and_answers_alike_when_resumed():
    def work(calls, job):
        calls.append(job)
        return (job, {1: "one"})

    calls = []
    first = Workers(1).map(work, [1, 2, 1], calls, cache=Cache("c"))
    second = Workers(1).map(work, [1, 2, 1, 3], calls, cache=Cache("c"))
    assert calls == [1, 2, 3]
    assert second[:3] == first


@contextmanager
def as_a_plain_user():
    """No file is read-only to root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_cache_is_read_and_never_deleted(locked):
    cache = Cache("c")
    with as_a_plain_user(), tempfile.TemporaryDirectory(dir="/tmp") as folder:
        cache.path = Path(folder, "c.sqlite")
        cache.put_many({"old": 1})
        (cache.path if locked == "file" else cache.path.parent).chmod(0o555)
        with pytest.raises(OSError, match=r"c\.sqlite.*writable"):
            cache.put_many({"new": 2})
        assert cache.get_many(["old", "new"]) == {"old": 1}
