"""A study that takes no time, to test everything around a notebook."""

import os
import random
import signal
import time
from pathlib import Path

from pydantic import Field

from helpers.runs.planning.parameters import Parameters


class Toy(Parameters):
    jobs: int = Field(3, ge=1, description="Numbers to square.")
    pause: float = Field(0.0, description="Seconds that each job takes.")
    labels: list[str] = Field(["sum"], description="The methods' names.")
    table: str | None = Field(None, description="A file whose length is added.")
    fail: bool = Field(False, description="Raise an error after the jobs.")
    draw: bool = Field(False, description="Draw the squares.")

    def input_files(self):
        return [Path(self.table)] if self.table else []


def square(pause, number):
    time.sleep(pause)
    return number * number


def process_id(shared, job):
    time.sleep(job)
    return os.getpid()


def draw(shared, seed):
    """Use the global generator, as DEAP and mlrose do."""
    random.seed(seed)
    time.sleep(0.01)
    return random.random()


def die_once(marker, job):
    if job == 2 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return job


class Counted:
    """Counts how often a process has received an object of this class."""

    arrivals = 0

    def __reduce__(self):
        return arrive, ()


def arrive():
    Counted.arrivals += 1
    return Counted()


def arrivals(shared, job):
    return Counted.arrivals
