"""Recovers jobs whose supervisor has died. Every server and worker runs one; they need no leader."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import delete, select

from stylemix.jobs import queue
from stylemix.jobs.queue import Claim
from stylemix.store.columns import now
from stylemix.store.database import Database
from stylemix.store.settings import Settings
from stylemix.store.tables import Counter, Credential, IdempotencyKey, Job, Worker

SWEEP_SECONDS = 2
WORKER_LOST = "The worker stopped in the middle of the fit."

log = logging.getLogger(__name__)


def repeat(action: Callable[[], object], seconds: float, stop: threading.Event) -> threading.Thread:
    """Call `action` in a thread, now and after each pause, whatever it raises."""

    def loop() -> None:
        while not stop.is_set():
            try:
                action()
            except Exception:
                log.exception("background task failed")
            stop.wait(seconds)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    return thread


class Sweeper:
    """A job is lost when its beats stand still over a lease's worth of consecutive sweeps.

    No clocks are compared, so skewed clocks, a sleeping laptop or a database outage expire nothing.
    """

    def __init__(self, settings: Settings, database: Database, wake: Callable[[int], None]) -> None:
        self._settings = settings
        self._database = database
        self._wake = wake
        self._silent: dict[tuple[Claim, int], int] = {}

    def sweep(self) -> None:
        earlier, self._silent = self._silent, {}
        running = running_jobs(self._database)
        self._silent = {(claim, beats): earlier.get((claim, beats), -1) + 1 for claim, beats, _ in running}
        for (claim, _), sweeps in self._silent.items():
            if sweeps * SWEEP_SECONDS >= self._settings.lease_seconds:
                self.recover(claim)

    def recover(self, claim: Claim) -> None:
        with self._database.begin() as db:
            queued = queue.fail(db, claim, WORKER_LOST, self._settings.max_attempts)
        self._wake(queued)


def running_jobs(database: Database) -> list[tuple[Claim, int, str]]:
    """Each running job's claim, beats and worker."""
    query = select(Job.id, Job.analysis_id, Job.attempt, Job.beats, Job.worker).where(Job.state == "running")
    with database() as db:
        return [
            (Claim(job.id, job.analysis_id, job.attempt), job.beats, job.worker) for job in db.execute(query)
        ]


def live_workers(database: Database) -> list[Worker]:
    query = select(Worker).where(Worker.seen_at > now() - timedelta(seconds=30)).order_by(Worker.name)
    with database() as db:
        return list(db.scalars(query))


def forget_expired(database: Database) -> None:
    with database.begin() as db:
        db.execute(delete(Counter).where(Counter.expires_at < now()))
        db.execute(delete(IdempotencyKey).where(IdempotencyKey.expires_at < now()))
        # An expired token stays listed for a while, so that its owner can see why it stopped working.
        db.execute(delete(Credential).where(Credential.expires_at < now() - timedelta(days=30)))
        db.execute(delete(Worker).where(Worker.seen_at < now() - timedelta(hours=1)))
