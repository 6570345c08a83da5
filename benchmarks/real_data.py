"""The default screen's verdict on every public data set, with nothing set but its codebook.

python -m benchmarks.real_data [--only likert/bfi]
"""

import time

from benchmarks.studies import SHARED, analyse, print_table, run_study  # isort: skip
from benchmarks.codebooks import CODEBOOKS


def run(name, seed):
    from stylemix.analysis.run import warm_up

    warm_up()
    started = time.process_time()
    result, _ = analyse((SHARED / "data" / name).read_bytes(), CODEBOOKS[name], screen_only=True, seed=seed)
    return {
        "respondents": result.respondents.analysed,
        "verdict": result.verdict.model_dump(),
        "seconds": time.process_time() - started,
        "models": {
            key: model.error or [model.bic, model.diagnostics.text] for key, model in result.models.items()
        },
    }


if __name__ == "__main__":
    rows = [
        [
            name,
            f"{e['respondents']:,}",
            e["verdict"]["outcome"],
            f"`{e['verdict']['model']}`",
            f"{e['seconds']:.0f}",
        ]
        for name, (e, *_) in run_study("real_data", CODEBOOKS, run, runs=1, first_seed=1).items()
    ]
    print_table(["Data", "Respondents", "Verdict", "Its model", "CPU s"], rows)
