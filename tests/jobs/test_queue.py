import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, text, update
from sqlalchemy.exc import OperationalError

from stylemix.analysis.plan import schedule
from stylemix.analysis.plan.step import RESULT_FILE, Outcome, Step, StepOutput
from stylemix.jobs import queue, sweeper
from stylemix.store import files
from stylemix.store.tables import Analysis, Delivery, Job, Webhook
from tests.sites import analyse, new_person, upload

DONE = StepOutput(Outcome(), {RESULT_FILE: b'{"complete": true}', "work/draft": b"x"})


@pytest.fixture(autouse=True)
def three_steps(monkeypatch):
    """A plan that is easy to follow: two steps side by side, then a third."""

    def next_steps(spec, finished):
        first = [key for key in ("a", "b") if key not in finished]
        return [Step(key=key, kind="search", label=key) for key in first or {"c"} - set(finished)]

    monkeypatch.setattr(schedule, "next_steps", next_steps)
    monkeypatch.setattr(
        schedule, "progress", lambda spec, finished, running: (len(finished) + sum(running.values())) / 3
    )


class Desk:
    """Calls a function of the queue in a transaction of its own."""

    def __init__(self, app):
        self.app, self.database = app, app.state.site.database

    def __call__(self, function, *arguments):
        with self.database() as db:
            value = function(db, *arguments)
            db.commit()
            return value

    def submit(self, name, count=1):
        self.browser = browser = new_person(self.app, name).browser
        dataset = upload(browser)["id"]
        return [analyse(browser, dataset) for _ in range(count)]

    def claim(self, limit=None):
        return self(queue.claim_next, "test/1", limit)

    def analysis(self, analysis_id):
        return self(lambda db: db.get(Analysis, analysis_id))


@pytest.fixture
def desk(lab_app):
    return Desk(lab_app)


def test_an_analysis_moves_through_its_plan(desk):
    [analysis] = desk.submit("ann")
    a, b = desk.claim(), desk.claim()
    assert desk.claim() is None
    assert desk(queue.beat, a, 0.6)
    desk(queue.refresh_progress, analysis)
    assert (desk.analysis(analysis).state, desk.analysis(analysis).progress) == (
        "running",
        pytest.approx(0.2),
    )
    assert (desk(queue.finish, b, DONE), desk(queue.finish, a, DONE)) == (0, 1)
    desk(queue.finish, desk.claim(), DONE)
    assert (desk.analysis(analysis).state, desk.analysis(analysis).progress) == ("done", 1)
    assert desk(files.paths, analysis) == [RESULT_FILE]


def test_an_urgent_step_passes_those_that_were_ready_before_it(desk, monkeypatch):
    def next_steps(spec, finished):
        keys = ["urgent"] * ("a" in finished) + ["a", "b", "c"]
        return [Step(key=key, kind="search", label=key) for key in keys if key not in finished]

    monkeypatch.setattr(schedule, "next_steps", next_steps)
    [analysis] = desk.submit("ann")
    while claim := desk.claim():
        desk(queue.finish, claim, DONE)
    in_time = select(Job.key).filter_by(analysis_id=analysis).order_by(Job.started_at)
    assert desk(lambda db: db.scalars(in_time).all()) == ["a", "urgent", "b", "c"]


def test_a_supervisor_that_lost_its_job_can_write_nothing(desk):
    [analysis] = desk.submit("ann")
    lost = desk.claim()
    desk(queue.fail, lost, "Gone.", 3)
    heir = desk.claim()
    assert (heir.job_id, heir.attempt) == (lost.job_id, 2)
    assert not desk(queue.beat, lost, 0.5)
    desk(queue.finish, lost, DONE), desk(queue.fail, lost, "Gone.", 1), desk(queue.release, lost)
    assert desk(files.paths, analysis) == []
    assert desk(queue.beat, heir, 0.5)


def test_crashes_are_capped_but_hand_overs_are_not(desk):
    [analysis] = desk.submit("ann")
    for _ in range(5):
        desk(queue.release, desk.claim())
    crashes = 0
    while claim := desk.claim():
        crashes += 1
        desk(queue.fail, claim, "It crashed.", 2)
    assert crashes == 3 * 2
    assert (desk.analysis(analysis).state, desk.analysis(analysis).error) == (
        "failed",
        "It crashed. It was tried 2 times.",
    )


def test_a_first_comparison_does_not_pass_for_the_result(desk):
    [analysis] = desk.submit("ann")
    for _ in "ab":
        desk(queue.finish, desk.claim(), StepOutput(Outcome(), {RESULT_FILE: b'{"complete": false}'}))
    desk(queue.fail, desk.claim(), "It crashed.", 1)
    assert (desk.analysis(analysis).state, desk.analysis(analysis).error) == ("failed", "It crashed.")


def test_a_plan_that_raises_ends_its_analysis(desk, monkeypatch):
    [analysis] = desk.submit("ann")
    monkeypatch.setattr(schedule, "next_steps", lambda spec, finished: 1 / 0)
    desk(queue.finish, desk.claim(), DONE)
    assert desk.analysis(analysis).state == "failed"
    assert desk.claim() is None


def test_cancel_stops_running_and_queued_jobs(desk):
    [analysis] = desk.submit("ann")
    claim = desk.claim()
    desk(queue.cancel, analysis)
    assert not desk(queue.beat, claim, 0.5)
    desk(queue.finish, claim, DONE)
    assert (desk.claim(), desk.analysis(analysis).state) == (None, "cancelled")


def test_fifty_analyses_do_not_starve_one(desk):
    desk.submit("ann", 50)
    desk(queue.finish, desk.claim(), DONE)
    [single] = desk.submit("bob")
    turns = []
    while not desk.analysis(single).is_over:
        turns.append((claim := desk.claim()).analysis_id == single)
        desk(queue.finish, claim, DONE)
    assert turns == [True, False, True, False, True]


def test_racing_slots_keep_to_a_users_limit(desk):
    desk.submit("ann", 5)
    with ThreadPoolExecutor(8) as pool:
        claims = [claim for claim in pool.map(desk.claim, [3] * 8) if claim]
    assert len({claim.job_id for claim in claims}) == len(claims) == 3
    [other] = desk.submit("bob")
    assert desk.claim(3).analysis_id == other


def test_under_random_faults_every_analysis_ends_exactly_once(desk):
    analyses = desk.submit("ann", 8) + desk.submit("bob", 8)
    for first in map(desk.analysis, analyses[::8]):
        hook = Webhook(project_id=first.project_id, user_id=first.user_id, name="", url="", secret="")
        desk(lambda db, hook=hook: db.add(hook))

    def slot(seed):
        draw = random.Random(seed)
        while claim := desk.claim():
            match draw.randrange(12):
                case 0:
                    desk(queue.cancel, draw.choice(analyses))
                case 1 | 2:
                    desk(queue.fail, claim, "Crash.", 2)
                case 3:
                    desk(queue.release, claim)
            desk(queue.finish, claim, DONE)
            desk(queue.finish, claim, DONE)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(slot, range(6)))
    assert sorted(desk(lambda db: db.scalars(select(Delivery.analysis_id)).all())) == sorted(analyses)
    assert desk(lambda db: db.scalar(select(func.count()).where(Job.state.in_(["queued", "running"])))) == 0


def test_the_sweeper_takes_only_jobs_that_stay_silent_while_it_watches(desk, settings, monkeypatch):
    desk.submit("ann")
    alive, dead = desk.claim(), desk.claim()
    woken = []
    watcher = sweeper.Sweeper(settings.model_copy(update={"lease_seconds": 6}), desk.database, woken.append)

    def sweep(times):
        for _ in range(times):
            desk(queue.beat, alive, 0.1)
            watcher.sweep()

    def outage(database):
        raise OperationalError("", None, OSError())

    sweep(3)
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(sweeper, "running_jobs", outage)
        sweep(1)
    sweep(3)
    assert woken == []
    sweep(1)
    assert woken == [1]
    assert (desk.claim().job_id, desk.claim()) == (dead.job_id, None)


def test_what_another_release_left_unfinished_starts_again_and_the_rest_stays(desk):
    finished, unfinished = desk.submit("ann", 2)
    for _ in range(4):
        desk(queue.finish, desk.claim(), DONE)
    running = desk.claim()
    unreadable = text("""UPDATE jobs SET step = '{"label": "Of another kind"}'""")
    desk(lambda db: (db.execute(update(Analysis).values(release="other")), db.execute(unreadable)))
    assert sweeper.running_jobs(desk.database) == []
    desk(queue.release, running)
    assert desk.claim() is None

    desk(queue.restart_outdated)
    assert (desk.analysis(unfinished).progress, desk(files.paths, unfinished)) == (0, [])
    assert (desk.analysis(finished).state, desk(files.paths, finished)) == ("done", [RESULT_FILE])
    first = desk.claim()
    desk(queue.restart_outdated)
    assert desk(queue.beat, first, 0.5)
    steps = desk.browser.get(f"/api/v1/analyses/{finished}").json()["steps"]
    assert [step["label"] for step in steps] == ["Of another kind"] * 3
