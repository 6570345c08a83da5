"""On the PYTHONPATH of servers under test, this wraps each real step of a fit process.

A step notes its process in FAULTS/started, then cannot end while FAULTS/hold exists. Two seeds
stand for fits that always crash and that always exhaust memory.
"""

import os
import sys
import time
from pathlib import Path

CRASHES, DEVOURS = 666, 777


def with_faults(run_step, folder):
    def faulty_step(step, inputs):
        with (folder / "started").open("a") as started:
            print(os.getpid(), file=started)
        if step.model and inputs.spec.seed == CRASHES:
            os._exit(134)
        if step.model and inputs.spec.seed == DEVOURS:
            _hoard = b"x" * 1_600_000_000
            time.sleep(600)
        output = run_step(step, inputs)
        while (folder / "hold").exists():
            time.sleep(0.05)
        return output

    return faulty_step


if "stylemix.jobs.fit_main" in sys.orig_argv:
    from stylemix.analysis.runtime import configure_process

    configure_process()
    from stylemix.analysis import run

    run.run_step = with_faults(run.run_step, Path(os.environ["FAULTS"]))
