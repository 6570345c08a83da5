"""The laptop's runner: slots in threads of the server process."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import psutil

from stylemix.jobs.background import repeat
from stylemix.jobs.slot import Slot
from stylemix.jobs.sweeper import SWEEP_SECONDS, Sweeper, running_jobs
from stylemix.store.database import Database
from stylemix.store.settings import Settings

MACHINE = "local"


class LocalRunner:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._messages = threading.Semaphore(0)

    def wake(self, count: int) -> None:
        if count:
            self._messages.release(count)

    def is_reachable(self) -> bool:
        return True

    @contextmanager
    def running(self) -> Iterator[None]:
        # What an earlier run left behind need not wait for its lease to end.
        sweeper = Sweeper(self._settings, self._database, self.wake)
        for claim, _, worker in running_jobs(self._database):
            if _is_from_an_earlier_run(worker):
                sweeper.recover(claim)
        stop = threading.Event()
        names = [f"{MACHINE}/{os.getpid()}.{number + 1}" for number in range(self._settings.slots)]
        slots = [Slot(name, self._settings, self._database, self.wake) for name in names]
        for slot in slots:
            repeat(slot.tend, SWEEP_SECONDS, stop)
            repeat(partial(self._work_when_woken, slot), 0, stop)
        try:
            yield
        finally:
            stop.set()
            for slot in slots:
                slot.close()
            self.wake(len(slots))

    def _work_when_woken(self, slot: Slot) -> None:
        self._messages.acquire()
        slot.work()


def _is_from_an_earlier_run(worker: str) -> bool:
    """A second server may be running on the same data, and its jobs are not ours to take."""
    machine, _, slot = worker.partition("/")
    pid = int(slot.partition(".")[0])
    return machine == MACHINE and (pid == os.getpid() or not psutil.pid_exists(pid))
