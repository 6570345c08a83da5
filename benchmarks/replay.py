"""How long an analysis would take on more workers than the machine has cores for."""

import time

from benchmarks.studies import prepared, run_some  # isort: skip
from stylemix.analysis.plan.schedule import next_steps
from stylemix.analysis.run import warm_up


class Replay:
    """Each step is timed once, on one thread. With enough workers, the time is that of the critical path."""

    def __init__(self, csv, spec):
        self._spec, answers = prepared(csv, spec)
        starts = {}

        def note_start(step, finished):
            starts[step.key] = time.perf_counter()
            return True

        warm_up()
        self._outcomes, _ = run_some(self._spec, answers, note_start)
        ends = [*starts.values(), time.perf_counter()][1:]
        self._seconds = {key: end - start for (key, start), end in zip(starts.items(), ends, strict=True)}

    def seconds_with(self, workers):
        finished, ends, now = {}, {}, 0.0
        while steps := next_steps(self._spec, finished):
            waiting = [step.key for step in steps if step.key not in ends]
            ends |= {key: now + self._seconds[key] for key in waiting[: workers - len(ends)]}
            key = min(ends, key=ends.get)
            now, finished[key] = ends.pop(key), self._outcomes[key]
        return now
