import operator
import socket

import pytest

from helpers.runs import Workers


def test_a_cluster_gives_local_results_and_receives_data_once(cluster, toy_study):
    expected = Workers(1).map(toy_study.draw, range(20))
    with Workers(scheduler=cluster.address) as workers:
        for count in (1, 2):
            cluster.grow_to(count)
            assert workers.count == 2 * count
            assert workers.map(toy_study.draw, range(20)) == expected
        assert len(set(workers.map(toy_study.process_id, [0.05] * 20))) > 2
        data = toy_study.Counted()
        for _ in range(5):
            assert workers.map(toy_study.arrivals, range(8), data) == [1] * 8
        assert workers.map(lambda shared, job: job, [(abs, -1)]) == [(abs, -1)]
        with pytest.raises(ZeroDivisionError):
            workers.map(operator.truediv, [1, 0], shared=1)
    assert cluster.deliveries() == []


def test_a_worker_killed_mid_run_changes_nothing(cluster, toy_study):
    cluster.grow_to(2)
    results = {}
    with Workers(scheduler=cluster.address) as workers:
        for index, result in workers.completed(toy_study.square, range(30), shared=0.1):
            results[index] = result
            if len(results) == 3:
                cluster.processes[-1].kill()
        assert workers.count == 2
    assert results == {n: n * n for n in range(30)}


def test_the_data_of_a_killed_run_is_dropped_by_the_next(cluster, toy):
    with toy.start(
        *["evobook", "run", "squares", "-p", "scheduler", cluster.address],
        *["-p", "jobs", "1000", "-p", "pause", "0.1"],
    ) as run:
        while not cluster.deliveries():
            assert run.poll() is None, run.stdout.read()
        run.kill()
    assert toy.survivors() == []
    assert "sum     14" in toy.evobook("run", "squares", "-p", "scheduler", cluster.address)
    assert cluster.deliveries() == []


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("helpers.runs.workers.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ValueError, match=f"Cannot reach a Dask scheduler at '{address}'"):
            Workers(scheduler=address)
