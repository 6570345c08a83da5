import json

import pytest

from stylemix.analysis.scoring.saved_model import SavedModel
from stylemix.spec.errors import InputError
from stylemix.surveys.coding.new_rows import code_rows
from tests.analysis.fitting import Analysed, simulated


@pytest.fixture(scope="module")
def waves():
    table, spec, _ = simulated("gpcm-extreme", 1000, 8)
    analysis = Analysed(table[:500], spec, models=["gpcm-extreme"], method="ml")
    return SavedModel.parse(analysis.files["gpcm-extreme/model.json"]), table[500:]


def warnings(saved, table):
    return " ".join(note.text for note in saved.notes_on(code_rows(table.to_dict("records"), saved.scales)))


def test_a_wave_from_the_same_population_gets_no_warning(waves):
    saved, new = waves
    assert warnings(saved, new) == warnings(saved, new[:1]) == warnings(saved, new[:0]) == ""


def test_a_changed_wave_is_named(waves):
    saved, new = waves
    assert "how a3 goes with its scale" in warnings(saved, new.assign(a3=6 - new["a3"]))
    assert "their use of the middle" in warnings(saved, new.replace({2: 3, 4: 3}))


def test_many_respondents_score_alike_on_any_number_of_threads(waves):
    saved, _ = waves
    answers = code_rows(simulated("gpcm-extreme", 4000, 8)[0].to_dict("records"), saved.scales)
    assert saved.score(answers, threads=3).equals(saved.score(answers))


def test_too_few_answers_get_a_status_and_no_score(waves):
    saved, _ = waves
    scores = saved.score(code_rows([{}, {"a1": 2, "a2": 3}, {"a1": 2, "a2": 3, "a3": 4}], saved.scales))
    assert list(scores["status"]) == ["no answers", "too few answers", "scored"]
    assert list(scores["a"].notna()) == [False, False, True]


@pytest.mark.parametrize("change", [{"grid_points": [[1000, 1000]]}, {"parameters": []}, {"model": "gpcm"}])
def test_a_model_file_that_does_not_add_up_is_refused(waves, change):
    with pytest.raises(InputError, match="do not match"):
        SavedModel.parse(json.dumps(waves[0].model_dump(mode="json") | change))
