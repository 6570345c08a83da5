"""The threads that share a large likelihood's parts. The parts, and so the results, never depend on them."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache

THREADS = ContextVar("threads", default=1)

# A part of about this cost takes a millisecond, which is worth handing to a thread.
_PART_COST, _MOST_PARTS = 4e7, 8


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, since a child that a user's script forks has none of its parent's threads."""
    return ThreadPoolExecutor(threads)


def parts_for(cost: int, rows: int) -> int:
    return min(1 << max(int(cost / _PART_COST).bit_length() - 1, 0), _MOST_PARTS, rows)


def in_threads[Part, Result](work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    if THREADS.get() == 1:
        return list(map(work, parts))
    return list(_pool(THREADS.get(), os.getpid()).map(work, parts))


def side_by_side[Task, Result](work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """For whole fits, each of which keeps the threads busy while another runs Python between evaluations."""
    if THREADS.get() == 1:
        return list(map(work, tasks))
    with ThreadPoolExecutor() as fits:
        started = [fits.submit(copy_context().run, work, task) for task in tasks]
        return [each.result() for each in started]
