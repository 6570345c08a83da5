"""Every change in the state of a job or an analysis. Each function runs in its caller's transaction.

The job row is the truth. Rows are locked in the order user, analysis, job, and a supervisor's writes
count only while the job is still at the attempt that it claimed.
"""

import json
import logging
from dataclasses import dataclass

from sqlalchemy import ColumnElement, ScalarSelect, and_, delete, func, select, update
from sqlalchemy.orm import Session, aliased

from stylemix.analysis.plan import schedule
from stylemix.analysis.plan.step import RESULT_FILE, WORK_FOLDER, Outcome, Step, StepOutput
from stylemix.store import files
from stylemix.store.columns import now
from stylemix.store.release import this_release
from stylemix.store.tables import UNFINISHED, Analysis, Delivery, FilePart, Job, State, User, Webhook

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Claim:
    job_id: str
    analysis_id: str
    attempt: int

    @property
    def holds(self) -> ColumnElement[bool]:
        return and_(Job.id == self.job_id, Job.attempt == self.attempt, Job.state == "running")


def advance(db: Session, analysis: Analysis) -> int:
    """Queue the steps that can run now and say how many are new, or end the analysis if none is left."""
    finished = outcomes(db, analysis.id)
    try:
        steps = schedule.next_steps(analysis.spec, finished)
    except Exception as error:
        # Trying again would raise again, and the analysis would never end.
        log.exception("plan raised", extra={"analysis": analysis.id})
        analysis.error = f"Stylemix met an internal error ({type(error).__name__})."
        _end(db, analysis, "failed")
        return 0
    new = _enqueue(db, analysis, steps)
    if steps:
        _update_progress(db, analysis)
    elif _has_final_result(db, analysis):
        analysis.progress = 1.0
        _end(db, analysis, "done")
    else:
        errors = [outcome.error for outcome in finished.values() if outcome.error]
        analysis.error = errors[-1] if errors else "No step gave a result."
        _end(db, analysis, "failed")
    return new


def _enqueue(db: Session, analysis: Analysis, steps: list[Step]) -> int:
    """Jobs wait in the plan's order, so an urgent step passes those that were ready before it."""
    ours = select(Job).filter_by(analysis_id=analysis.id)
    begun = set(db.scalars(ours.with_only_columns(Job.key).where(Job.state != "queued")))
    queued = {job.key: job for job in db.scalars(ours.filter_by(state="queued"))}
    waiting = [step for step in steps if step.key not in begun]
    for position, step in enumerate(waiting, len(begun)):
        job = queued.get(step.key) or Job(analysis_id=analysis.id, key=step.key, step=step)
        job.position = position
        db.add(job)
    return sum(step.key not in queued for step in waiting)


def is_of_this_release() -> ColumnElement[bool]:
    """Steps, outcomes and work files mean something only to the release that made them."""
    return Analysis.release.is_not_distinct_from(this_release())


def restart_outdated(db: Session) -> None:
    """What another release left unfinished starts again from its specification."""
    outdated = update(Analysis).where(Analysis.state.in_(UNFINISHED), ~is_of_this_release())
    afresh = outdated.values(release=this_release(), state="queued", progress=0.0, started_at=None)
    for analysis_id in db.scalars(afresh.returning(Analysis.id)).all():
        for table in (Job, FilePart):
            db.execute(delete(table).filter_by(analysis_id=analysis_id))
        advance(db, db.get_one(Analysis, analysis_id))


def mark_waiting(db: Session) -> None:
    """For when no worker is left: an analysis with no running job is not running."""
    is_busy = select(Job.id).where(Job.analysis_id == Analysis.id, Job.state == "running").exists()
    db.execute(update(Analysis).where(Analysis.state == "running", ~is_busy).values(state="queued"))


def outcomes(db: Session, analysis_id: str) -> dict[str, Outcome]:
    """The finished steps, in the order in which they were planned."""
    query = select(Job.key, Job.outcome).filter_by(analysis_id=analysis_id).order_by(Job.position)
    return {key: outcome for key, outcome in db.execute(query) if outcome}


def claim_next(db: Session, worker: str, jobs_per_user: int | None) -> Claim | None:
    """Take a job from the user with the fewest running, then the one who has waited longest for a turn."""
    running = _running_jobs_of_user()
    query = (
        select(Job.id, Job.analysis_id, Analysis.user_id)
        .select_from(Job)
        .join(Analysis)
        .join(User)
        .where(Job.state == "queued", is_of_this_release())
        .order_by(running, User.last_served_at.nulls_first(), Analysis.created_at, Job.position)
    )
    if jobs_per_user is not None:
        query = query.where(running < func.coalesce(User.max_jobs, jobs_per_user))
    while candidate := db.execute(query.limit(1)).first():
        job_id, analysis_id, user_id = candidate
        db.execute(update(User).filter_by(id=user_id).values(last_served_at=now()))
        analysis = _lock(db, analysis_id)
        # With the user and the analysis locked, nobody else can take this job or the user's last place.
        if analysis and db.scalar(query.where(Job.id == job_id)):
            job = db.get_one(Job, job_id)
            job.state, job.worker, job.started_at, job.progress = "running", worker, now(), 0.0
            job.attempt += 1
            analysis.state, analysis.started_at = "running", analysis.started_at or now()
            return Claim(job_id, analysis_id, job.attempt)
        db.rollback()
    return None


def beat(db: Session, claim: Claim, progress: float) -> bool:
    """Show that the supervisor lives. False if the job is no longer its own."""
    statement = update(Job).where(claim.holds).values(beats=Job.beats + 1, progress=progress)
    return db.scalar(statement.returning(Job.id)) is not None


def refresh_progress(db: Session, analysis_id: str) -> None:
    if analysis := _lock(db, analysis_id):
        _update_progress(db, analysis)


def finish(db: Session, claim: Claim, output: StepOutput) -> int:
    """Store a step's output, and say how many jobs follow from it."""
    analysis = _lock(db, claim.analysis_id)
    done = (
        update(Job)
        .where(claim.holds)
        .values(state="done", progress=1.0, outcome=output.outcome, ended_at=now())
    )
    if analysis is None or not db.scalar(done.returning(Job.id)):
        return 0
    for path, content in output.files.items():
        files.write(db, analysis.id, path, content)
    return advance(db, analysis)


def fail(db: Session, claim: Claim, reason: str, max_attempts: int) -> int:
    """Queue a crashed job again, or give its step up. Says how many jobs are newly queued."""
    _lock(db, claim.analysis_id)
    failures = db.scalar(
        update(Job).where(claim.holds).values(failures=Job.failures + 1).returning(Job.failures)
    )
    if failures is None:
        return 0
    log.warning("attempt failed", extra={"job": claim.job_id, "failures": failures, "reason": reason})
    if failures < max_attempts:
        return release(db, claim)
    tries = f" It was tried {failures} times." if failures > 1 else ""
    return finish(db, claim, StepOutput(Outcome(error=reason + tries)))


def release(db: Session, claim: Claim) -> int:
    """Put a job back in the queue."""
    released = update(Job).where(claim.holds).values(state="queued", worker=None, progress=0.0)
    return len(db.scalars(released.returning(Job.id)).all())


def cancel(db: Session, analysis_id: str) -> bool:
    """Supervisors see it at their next beat. False if the analysis was over, and stays as it is."""
    if analysis := _lock(db, analysis_id):
        _end(db, analysis, "cancelled")
    return analysis is not None


def abort(db: Session, claim: Claim, reason: str) -> None:
    """End the whole analysis, for a fault that is no model's, and that the plan must not go round."""
    analysis = _lock(db, claim.analysis_id)
    if analysis and db.scalar(select(Job.id).where(claim.holds)):
        analysis.error = reason
        _end(db, analysis, "failed")


def _lock(db: Session, analysis_id: str) -> Analysis | None:
    """The analysis, unless it is over or deleted. A write takes the lock, as SQLite has no FOR UPDATE."""
    touch = update(Analysis).where(Analysis.id == analysis_id, Analysis.state.in_(UNFINISHED))
    if not db.scalar(touch.values(state=Analysis.state).returning(Analysis.id)):
        return None
    return db.get_one(Analysis, analysis_id)


def _has_final_result(db: Session, analysis: Analysis) -> bool:
    """A first comparison, written on the way, does not count."""
    content = files.read(db, analysis.id, RESULT_FILE)
    return content is not None and bool(json.loads(content)["complete"])


def _running_jobs_of_user() -> ScalarSelect[int]:
    job, analysis = aliased(Job), aliased(Analysis)
    query = select(func.count()).select_from(job).join(analysis, job.analysis_id == analysis.id)
    return query.where(job.state == "running", analysis.user_id == User.id).correlate(User).scalar_subquery()


def _update_progress(db: Session, analysis: Analysis) -> None:
    query = select(Job.key, Job.progress).filter_by(analysis_id=analysis.id, state="running")
    running = {row.key: row.progress for row in db.execute(query)}
    analysis.progress = max(
        analysis.progress, schedule.progress(analysis.spec, outcomes(db, analysis.id), running)
    )


def _end(db: Session, analysis: Analysis, state: State) -> None:
    analysis.state, analysis.ended_at = state, now()
    unfinished = update(Job).where(Job.analysis_id == analysis.id, Job.state.in_(UNFINISHED))
    db.execute(unfinished.values(state="cancelled", ended_at=now()))
    files.delete_folder(db, analysis.id, WORK_FOLDER)
    webhooks = select(Webhook.id).filter_by(project_id=analysis.project_id, stopped=None)
    webhooks = webhooks.with_for_update(read=True)
    db.add_all(
        [Delivery(webhook_id=webhook_id, analysis_id=analysis.id) for webhook_id in db.scalars(webhooks)]
    )
