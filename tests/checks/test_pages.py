"""The forms that ask for own models, follow-ups and survey size."""

import html
import json
import re

import pytest

from tests.sites import upload

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def field(page, name):
    return html.unescape(
        re.search(rf'name="{name}"(?: value="|[^>]*>)(.*?)(?:">|</textarea>)', page.text, re.S)[1]
    )


def spec_after(api, response):
    assert response.status_code == 303, response.text
    return api.get(f"/api/v1{response.headers['location']}").json()["spec"]


def test_a_model_is_declared_drawn_and_analysed_with_further_checks(api):
    dataset = f"/datasets/{upload(api)['id']}"
    page = api.get(f"{dataset}/own-models")
    form = {name: field(page, name) for name in ("spec", "text")}
    assert "passed its checks" in page.text and "data-plot" in page.text

    broken = form["text"].replace("null", "0")
    page = api.post(f"{dataset}/own-models", data=form | {"text": broken, "keep": "true"})
    assert page.status_code == 422 and "do not form a tree" in page.text
    assert field(page, "text") == broken

    form["text"] = form["text"].replace("Ends by habit", "<script>[x]")
    assert "<script>[x]" not in api.post(f"{dataset}/own-models", data=form).text
    assert api.post(f"{dataset}/own-models", data=form | {"keep": "true"}).status_code == 303
    assert json.loads(field(api.get(f"{dataset}/own-models"), "text")) == json.loads(form["text"])
    page = api.get(f"{dataset}/models")
    assert 'value="own-ends"' in page.text and 'name="follow_ups"' in page.text

    choices = {"spec": field(page, "spec"), "choice": "all", "method": "ml", "priors": "default", "seed": 1}
    further = {"follow_ups": "within_classes", "class_percent": "15"}
    spec = spec_after(api, api.post(f"{dataset}/analyses", data=choices | further))
    assert (list(spec["own_models"]), spec["follow_ups"]) == (["own-ends"], ["within_classes"])
    assert spec["survey_size"]["share"] == 0.15
    again = spec_after(
        api, api.post(f"{dataset}/analyses", data=choices | {"spec": json.dumps(spec), "class_percent": ""})
    )
    assert (again["follow_ups"], again["survey_size"]) == ([], None)


def test_a_planned_survey_is_described_in_a_form(api):
    assert "Simulate" in api.get("/survey-size").text
    design = {"respondents": ["200", "", "400"], "items": 8, "scales": 2, "categories": 7, "percent": 10}
    spec = spec_after(api, api.post("/survey-size", data=design))
    assert spec["survey_size"] == {
        "share": 0.1,
        "model": None,
        "respondents": [200, 400],
        "runs": 20,
        "stand_in": True,
    }
    assert (len(spec["answers"]["categories"]), list(map(len, spec["scales"].values()))) == (7, [4, 4])
    page = api.post("/survey-size", data=design | {"scales": 9})
    assert page.status_code == 422 and "no more scales than items" in page.text and 'value="400"' in page.text
