"""Workers on a Dask cluster, which need evobook installed but no shared disk."""

import multiprocessing
import pickle
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import cloudpickle
import distributed

from helpers.runs.progress import say

from .local import LocalPool
from .sharing import Function, Shared

_PREFIX = "evobook"
_CONNECT_SECONDS = 10

# In a Dask worker: the data that has arrived, by token, and a process for each of its threads.
_delivered: dict[str, Shared] = {}
_pools: dict[int, LocalPool] = {}


class _Delivery(distributed.WorkerPlugin):
    """Carries shared data to each worker once, also to those that join or restart later."""

    def __init__(self, shared: Shared) -> None:
        self.shared = shared

    def setup(self, worker: distributed.Worker) -> None:
        multiprocessing.current_process().daemon = False  # or it may not start processes
        _delivered[self.shared.token] = self.shared

    def teardown(self, worker: distributed.Worker) -> None:
        _delivered.pop(self.shared.token, None)
        for pool in list(_pools.values()):
            pool.forget(self.shared.token)


def _pass_on(parcel: bytes, token: str) -> bytes:
    """Run a job in a process like a local worker's, so that its result is the same.

    Dask's own threads draw from the global generator that DEAP and mlrose rely on.
    """
    pool = _pools.setdefault(threading.get_ident(), LocalPool(1))
    ((_, result),) = pool.completed(_open_and_run, [parcel], _delivered[token])
    return result


def _open_and_run(shared: Any, parcel: bytes) -> bytes:
    function, job = pickle.loads(parcel)
    return cloudpickle.dumps(function(shared, job))


def _abandoned_deliveries(dask_scheduler: distributed.Scheduler) -> list[str]:
    names = (name.split() for name in dask_scheduler.worker_plugins)
    return [" ".join(n) for n in names if n[0] == _PREFIX and n[1] not in dask_scheduler.clients]


class ClusterPool:
    """The workers of the Dask scheduler at `address`."""

    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise ValueError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from error
        self._deliveries: dict[str, str] = {}
        # A killed run cannot take its data back, so the next one does.
        for name in self._client.run_on_scheduler(_abandoned_deliveries):
            self._withdraw(name)
        if not self._client.nthreads():
            say("Waiting for the cluster's first worker.")
            self._client.wait_for_workers(1)

    @property
    def count(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def completed(
        self, function: Function, jobs: Sequence[Any], shared: Shared
    ) -> Iterator[tuple[int, Any]]:
        if shared.token not in self._deliveries:
            name = f"{_PREFIX} {self._client.id} {shared.token}"
            self._client.register_plugin(_Delivery(shared), name=name)
            self._deliveries[shared.token] = name
        parcels = [cloudpickle.dumps((function, job)) for job in jobs]
        futures = self._client.map(_pass_on, parcels, token=shared.token, pure=False)
        indexes = {future.key: index for index, future in enumerate(futures)}
        try:
            for future in distributed.as_completed(futures, loop=self._client.loop):
                yield indexes.pop(future.key), pickle.loads(future.result())
                future.release()
        finally:
            self._client.cancel([future for future in futures if future.key in indexes])

    def forget(self, token: str) -> None:
        if token in self._deliveries:
            self._withdraw(self._deliveries.pop(token))

    def close(self) -> None:
        for token in list(self._deliveries):
            self.forget(token)
        self._client.close()

    def _withdraw(self, name: str) -> None:
        with suppress(ValueError, OSError):  # another run was quicker, or the cluster is gone
            self._client.unregister_worker_plugin(name)
