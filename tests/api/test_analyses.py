from datetime import UTC, datetime

import pytest

from stylemix.store.tables import Worker
from tests.sites import SMALL_SPEC, analyse, upload, work_off


def test_from_upload_to_files(api, site):
    address = f"/api/v1/analyses/{analyse(api, upload(api)['id'])}"
    queued = api.get(address).json()
    assert (queued["state"], queued["progress"]) == ("queued", 0)
    assert api.get(f"{address}/result").json()["code"] == "not_done"
    work_off(site)

    done = api.get(address).json()
    assert (done["state"], done["progress"]) == ("done", 1)
    assert {step["state"] for step in done["steps"]} == {"done"}
    result = api.get(f"{address}/result").json()
    assert result["spec"] == done["spec"]
    assert result["models"]["gpcm"]["log_likelihood"] < 0
    paths = api.get(f"{address}/files").json()["files"]
    assert {"result.json", "report.html", "report.docx", "results.xlsx", "gpcm/model.json"} <= set(paths)
    scores = api.get(f"{address}/files/gpcm/respondents.csv")
    assert len(scores.text.splitlines()) == 151
    assert scores.headers["content-disposition"].endswith("gpcm-respondents.csv")
    assert api.get(f"{address}/files/results.xlsx").content.startswith(b"PK")
    assert api.get(f"{address}/files/gpcm/none.csv").status_code == 404
    assert api.post(f"{address}/cancel").json()["state"] == "done"
    assert api.delete(address).status_code == 204
    assert api.get(address).status_code == 404


def test_a_cancelled_analysis_says_so(api):
    address = f"/api/v1/analyses/{analyse(api, upload(api)['id'])}"
    assert api.post(f"{address}/cancel").json()["state"] == "cancelled"
    assert api.get(f"{address}/files/report.html").json()["detail"] == "The analysis was cancelled."


def test_a_bad_specification_is_refused_with_its_place(api):
    dataset = upload(api)["id"]

    def refusal(**spec):
        response = api.post("/api/v1/analyses", json={"dataset_id": dataset, "spec": SMALL_SPEC | spec})
        assert response.status_code == 422
        return response.json()

    assert refusal(modles=[]) == {
        "type": "about:blank",
        "title": refusal(seed=-1)["title"],
        "status": 422,
        "code": "invalid_spec",
        "key": "modles",
        "detail": "The specification is not valid at 'modles': this is not a known key.",
    }
    assert "rasch" in refusal(models=["rasch"])["detail"]
    assert "Q99" in refusal(scales={"a": ["Q99", "Q98", "Q97"]})["detail"]
    assert {"column", "row"} <= set(refusal(answers={"kind": "likert", "categories": [1, 2, 3, 4]}))
    assert api.get("/api/v1/analyses").json()["items"] == []


@pytest.mark.parametrize(
    ("content", "media_type", "words"),
    [
        (b"{", "application/json", "not valid JSON"),
        (b"{}", "text/plain", "Content-Type"),
        (b"{}", "application/json", "dataset_id"),
    ],
)
def test_a_bad_body_is_explained(api, content, media_type, words):
    assert (
        words
        in api.post("/api/v1/analyses", content=content, headers={"Content-Type": media_type}).json()[
            "detail"
        ]
    )


def test_a_specification_can_be_checked_without_fitting(api):
    checked = api.post(f"/api/v1/datasets/{upload(api)['id']}/check", json={"reversed": []}).json()
    assert checked["spec"]["scales"]
    assert "midpoint-mixture" in [model["key"] for model in checked["models"] if not model["unsuitable"]]
    assert api.get("/api/v1/analyses").json()["items"] == []


def test_pages_hold_each_analysis_once_while_others_come_and_go(api):
    dataset = upload(api)["id"]
    created = [analyse(api, dataset) for _ in range(7)]
    seen, query = [], {"limit": 3}
    while query.get("after", True):
        page = api.get("/api/v1/analyses", params=query).json()
        seen += [analysis["id"] for analysis in page["items"]]
        query["after"] = page["next"]
        api.delete(f"/api/v1/analyses/{seen[-1]}")
        analyse(api, dataset)
    assert seen == created[::-1]


def test_the_first_page_says_so_while_the_code_compiles(api, site):
    for is_warm in (False, True):
        with site.database.begin() as db:
            db.merge(Worker(name="laptop/1", is_warm=is_warm, seen_at=datetime.now(UTC)))
        assert ("Preparing the fitting code" in api.get("/").text) != is_warm
