import numpy as np
import pytest

from benchmarks import generators, kinds
from benchmarks.studies import run_some, run_steps
from stylemix.analysis.plan.schedule import next_steps, progress
from stylemix.analysis.plan.step import StepInputs
from stylemix.analysis.prepare import prepare
from stylemix.analysis.run import run_step
from stylemix.spec.result import Result
from stylemix.spec.specification import Spec
from stylemix.surveys.reading.files import read_table
from tests.analysis.fitting import Analysed, Fitted, simulated


def screened(kind, seed=1):
    survey = kinds.KINDS[kind].make(seed)
    return Analysed(survey.csv, survey.spec, screen_only=True).result


def found(verdict):
    return {
        style: each.finding for style, each in verdict.styles.items() if each.finding in ("degree", "groups")
    }


@pytest.mark.parametrize(
    "kind",
    [
        "symptom_free",
        "sliders_beta_high",
        "acquiescence",
        "two_widths",
        "snapping_to_the_ends",
        "late_careless",
        "kim_bolt_0.5",
    ],
)
def test_the_verdict_finds_what_is_there_and_nothing_else(kind):
    truth, verdict = kinds.KINDS[kind], screened(kind).verdict
    assert found(verdict) == truth.styles
    assert verdict.outcome == next(iter(truth.styles.values()), "none")
    assert verdict.careless_share == pytest.approx(truth.careless, abs=0.06 if truth.careless else 0.02)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        ("sliders_skewed", 2006),
        ("own_margins", 2001),
        ("side_then_strength", 2000),
        ("zopluoglu_0.8", 2007),
        ("end_clickers", 2000),
        ("never_the_ends", 2000),
    ],
)
def test_groups_are_told_from_degree_in_close_cases(kind, seed):
    assert found(screened(kind, seed).verdict) == kinds.KINDS[kind].styles


def test_a_style_has_its_size_and_one_that_cannot_show_says_what_would_show_it():
    survey = kinds.KINDS["countries_differ_in_extremity"].make(1)
    analysed = Analysed(survey.csv, survey.spec, screen_only=True)
    extremity, midpoint, acquiescence = analysed.result.verdict.styles.values()
    ends = np.sort(np.isin(analysed.answers.values, [0, 4]).mean(axis=1))
    # Counted answers vary by chance and by content too, so their tenths lie further apart.
    assert ends[:100].mean() <= extremity.low < ends.mean() < extremity.high <= ends[-100:].mean()
    assert f"{extremity.high:.0%}" in extremity.text
    assert (midpoint.finding, acquiescence.finding) == ("none", "cannot_tell")
    assert "worded in each direction" in acquiescence.text


def test_threads_change_nothing_in_the_test_of_styles():
    survey = kinds.KINDS["acquiescence"].make(1)
    prepared = prepare(read_table(survey.csv, "survey.csv"), Spec.parse(survey.spec))
    alone, side_by_side = (
        run_some(*prepared, lambda step, _: step.kind == "select", threads)[1] for threads in (1, 3)
    )
    assert alone and alone == side_by_side


def test_near_duplicates_are_named_and_allowed_for():
    result = screened("near_duplicates")
    (note,) = (note for note in result.notes if note.code == "item_cluster")
    named = sorted(note.text.split(": ")[1].split(".")[0].split("; "))
    assert (result.verdict.outcome, named) == ("none", ["Q1, Q2", "Q5, Q6", "Q9, Q10"])


def test_a_second_topic_is_named_and_is_not_groups():
    result = Analysed(*generators.graded(1, topics=2), screen_only=True).result
    assert result.verdict.outcome == "none"
    assert any(len(note.columns) > 3 for note in result.notes if note.code == "item_cluster")


def test_without_its_rivals_a_mixture_shows_no_groups():
    table, spec, _ = simulated("extreme-mixture", 300, 10)
    verdict = Analysed(table, spec, True, models=["extreme-tree", "extreme-mixture"]).result.verdict
    assert (verdict.outcome, verdict.styles) == ("unclear", {})


def test_few_respondents_cannot_show_that_there_is_no_style():
    table, spec, _ = simulated("gpcm", 80, 8, categories=4)
    verdict = Analysed(table, spec, screen_only=True).result.verdict
    assert verdict.outcome == "unclear"
    assert "fewer than 200" in verdict.text


def test_a_few_large_weights_do_not_make_groups():
    table, spec, _ = simulated("gpcm", 250, 6)
    verdict = Analysed(table.assign(w=[20] * 10 + [1] * 240), spec, True, weight="w").result.verdict
    assert verdict.outcome == "unclear"
    assert "trim the weights" in verdict.text


def test_two_categories_leave_no_room_for_a_style():
    table, spec, _ = simulated("gpcm", 300, 8, categories=2)
    verdict = Analysed(table, spec, screen_only=True).result.verdict
    assert {each.finding for each in verdict.styles.values()} == {"cannot_tell"}
    assert "leaves no room" in verdict.text


def test_the_verdict_comes_before_sampling_and_a_preferred_model_is_sampled_too():
    table, spec, _ = simulated("gpcm", 250, 6, categories=3)
    spec = spec.model_copy(update={"preferred": "gpcm-midpoint"})
    spec, answers = prepare(read_table(table.to_csv(index=False).encode(), "survey.csv"), spec)
    finished, files, fractions = {}, {}, []
    while "result.json" not in files:
        step = next_steps(spec, finished)[-1]
        output = run_step(
            step, StepInputs(spec, answers, finished, {path: files[path] for path in step.reads})
        )
        finished[step.key], files = output.outcome, files | output.files
        fractions.append(progress(spec, finished, {}))
    first = Result.model_validate_json(files["result.json"])
    assert (first.complete, first.verdict.model) == (False, "gpcm")
    assert fractions == sorted(fractions)
    sampled = {step.model for step in next_steps(spec, finished) if step.sample}
    assert sampled == {"gpcm", "midpoint-tree", "midpoint-mixture", "gpcm-midpoint"}


def test_a_model_far_behind_gets_the_dic_of_its_chains_from_normal_draws():
    survey, key = kinds.KINDS["acquiescence"].make(1), "extreme-tree"

    def is_needed(step, _):
        return (
            step.kind in ("select", "assemble")
            or (step.kind == "search" and "mixture" not in step.model)
            or step.model == key
        )

    rough = Result.model_validate_json(
        run_steps(survey.csv, survey.spec, is_needed)[1]["result.json"]
    ).models[key]
    exact = Fitted(survey.csv, survey.spec, models=[key]).model
    assert (rough.sampled, rough.has_effects, exact.sampled) == (False, False, True)
    # Each has an error by chance of about 4.
    assert rough.dic.marginal == pytest.approx(exact.dic.marginal, abs=15)
    assert rough.dic.conditional == pytest.approx(exact.dic.conditional, abs=30)
    assert rough.waic.value == pytest.approx(exact.waic.value, abs=15)
