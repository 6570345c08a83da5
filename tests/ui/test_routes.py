"""What the browser tests do not reach: wrong turns and empty states."""

import io
import json
from codecs import BOM_UTF8

import pandas as pd
import pytest
from lxml.html import fromstring

import stylemix
from stylemix.analysis.examples import simulate_survey
from tests.sites import analyse, small_survey, upload, work_off

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
PAGE = {"Accept": "text/html"}


def test_empty_lists_say_what_to_do(api):
    assert "No data sets yet" in api.get("/datasets").text
    assert "No analyses yet" in api.get("/analyses").text


def test_a_refused_choice_of_models_keeps_the_form(api):
    dataset = upload(api)
    form = {"spec": json.dumps(dataset["spec"]), "choice": "own", "method": "ml", "priors": "paper"}
    page = api.post(f"/datasets/{dataset['id']}/analyses", data=form | {"seed": 77, "name": "Mine"})
    assert page.status_code == 422
    for kept in ("Tick at least one model", 'value="77"', 'value="Mine"', 'value="ml" checked'):
        assert kept in page.text


def test_progress_asks_for_a_fresh_page_once_there_are_results(api, site):
    here = f"/analyses/{analyse(api, upload(api)['id'])}"
    assert "<progress" in api.get(f"{here}/progress?edition=0").text
    work_off(site)
    assert api.get(f"{here}/progress?edition=0").status_code == 205


def test_the_verdict_is_shown_before_the_end_and_stays_after_a_cancel(api, site):
    analysis = analyse(api, upload(api)["id"])
    here = f"/analyses/{analysis}"
    for _ in range(10):
        work_off(site, steps=1)
        if "What should I do?" in (page := api.get(here).text):
            break
    assert "the analysis goes on" in page and "Downloads" not in page and "documents/" not in page
    api.post(f"{here}/cancel")
    assert "What should I do?" in api.get(here).text
    assert "Fit at the best estimate" in api.get(f"{here}/comparison").text
    assert api.get(f"{here}/items").status_code == 409


def test_the_summary_is_whole_before_the_losing_models_are_estimated(api, site):
    csv = simulate_survey("gpcm-extreme", 300, 8, seed=1).csv
    analysis = analyse(api, upload(api, csv)["id"], models=["gpcm", "gpcm-extreme", "midpoint-tree"])
    here = f"/analyses/{analysis}"

    def summary():
        page = fromstring(api.get(here).text)
        return [each.text_content() for each in page.xpath("//section[h2]/*[not(@class='evidence')]")]

    for _ in range(20):
        work_off(site, steps=1)
        if api.get(f"{here}/progress?edition=2").status_code == 200:
            break
    early, files = summary(), api.get(f"/api/v1{here}/files").text
    assert "gpcm-extreme/effects.json" in files and "midpoint-tree/" not in files
    assert api.get(f"/api/v1{here}/files/report.html").json()["code"] == "not_done"
    work_off(site)
    assert "reliability of the scores" in early[-1] and early == summary()


def test_wrong_addresses_of_results_are_explained(api, site):
    here = f"/analyses/{analyse(api, upload(api)['id'])}"
    work_off(site)
    expected = {
        "nonsense": (404, "no such page"),
        "summary?model=nonsense": (422, "no fitted model"),
        "documents/nonsense": (404, "no such file"),
        "respondents/151": (404, "no such respondent"),
        "respondents?page=99": (200, "Page 6 of 6"),
        "respondents?find=nobody&sort=nonsense": (200, "No respondent matches"),
        "beside?other=nonsense": (200, "no other finished analysis"),
    }
    for path, (status, words) in expected.items():
        page = api.get(f"{here}/{path}", headers=PAGE)
        assert page.status_code == status and words in page.text, path


def test_reading_a_file_again_keeps_a_data_set_that_has_analyses(api):
    dataset = upload(api)
    analysis = analyse(api, dataset["id"])
    again = api.post(f"/datasets/{dataset['id']}/reread", files={"file": ("survey.csv", small_survey())})
    assert again.status_code == 303
    assert api.get(f"/analyses/{analysis}").status_code == 200


def test_every_output_comes_through_the_page_and_rest_and_the_specification_reads_the_file(
    api, site, tmp_path
):
    (path := tmp_path / "survey.csv").write_bytes(b"x,y,z,u,v,w\n" + small_survey())
    dataset = upload(api, path.read_bytes(), params={"header_row": 2, "encoding": "cp1252"})
    here = f"/analyses/{analyse(api, dataset['id'])}"
    work_off(site)
    plain = api.get(f"/api/v1{here}/files/scored-data.csv").content
    assert plain.startswith(b"id,") and api.get(f"{here}/scored-data.csv").content == BOM_UTF8 + plain
    stata = pd.read_stata(io.BytesIO(api.get(f"/api/v1{here}/files/scored-data.dta").content))
    judged = pd.read_csv(io.BytesIO(api.get(f"{here}/documents/quality.csv").content))
    assert stata["stylemix_p_careless"].tolist() == pytest.approx(judged["p_careless"].tolist())

    api.patch(f"/api/v1{here}/decisions", json={"rows": {str(row): "drop" for row in range(1, 151)}})
    assert "150 of the 150 are flagged" in api.get(here).text
    book = pd.read_excel(
        io.BytesIO(api.get(f"{here}/documents/results.xlsx").content), None, engine="calamine"
    )
    assert "150 of 150" in book["Quality"].to_string() and "reason" in book["Respondents"]

    spec = api.get(f"/api/v1{here}/files/spec.json").json()
    assert stylemix.inspect(path, quiet=True, **spec).reading.model_dump(exclude_defaults=True) == {
        "encoding": "cp1252",
        "header_row": 2,
    }
    refusal = api.post(
        f"{here}/score", files={"file": ("new.csv", b"a1,a2,a3,a4,a5\n" + b"no,yes,no,no,no\n" * 40)}
    )
    assert refusal.status_code == 422 and "None of the 40" in refusal.json()["detail"]
    (menu,) = fromstring(api.get(f"{here}/respondents?sort=a&find=7").text).find_class("model-menu")
    assert dict(menu.form_values()) == {"model": "gpcm", "sort": "a", "find": "7"}
