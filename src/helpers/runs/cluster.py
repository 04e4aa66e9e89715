"""Workers on a Dask cluster, which need evobook installed but no shared disk."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import distributed

from . import sharing
from .processes import hold_to_one_core
from .progress import say
from .sharing import Function, Shared

_PREFIX = "evobook"
# DEAP and mlrose draw from global generators, so a worker's threads must take turns.
_one_job_at_a_time = threading.Lock()


class _Delivery(distributed.WorkerPlugin):
    """Carries shared data to each worker once, also to those that join or restart later."""

    def __init__(self, shared: Shared) -> None:
        self.token, self.payload = shared.token, shared.payload

    def setup(self, worker: distributed.Worker) -> None:
        hold_to_one_core()
        sharing.receive(self.token, self.payload)

    def teardown(self, worker: distributed.Worker) -> None:
        sharing.forget(self.token)


def _work(parcel: Shared, token: str) -> Any:
    function, job = parcel.value
    with _one_job_at_a_time:
        return function(sharing.held[token], job)


def _abandoned_deliveries(dask_scheduler: distributed.Scheduler) -> list[str]:
    names = (name.split() for name in dask_scheduler.worker_plugins)
    return [" ".join(n) for n in names if n[0] == _PREFIX and n[1] not in dask_scheduler.clients]


class ClusterPool:
    """The workers of the Dask scheduler at `address`."""

    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(address, timeout=10, set_as_default=False)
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
        return max(1, len(self._client.nthreads()))

    def completed(
        self, function: Function, jobs: Sequence[Any], shared: Shared
    ) -> Iterator[tuple[int, Any]]:
        if shared.token not in self._deliveries:
            name = f"{_PREFIX} {self._client.id} {shared.token}"
            self._client.register_plugin(_Delivery(shared), name=name)
            self._deliveries[shared.token] = name
        # Wrapped, or Dask would search each job for tasks of its own to run.
        parcels = [Shared((function, job)) for job in jobs]
        futures = self._client.map(_work, parcels, token=shared.token, pure=False)
        indexes = {future.key: index for index, future in enumerate(futures)}
        try:
            for future in distributed.as_completed(futures, loop=self._client.loop):
                yield indexes.pop(future.key), future.result()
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
