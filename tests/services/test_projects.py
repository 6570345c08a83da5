import pytest

from tests.sites import new_person, upload


@pytest.fixture
def ann(lab_app):
    return new_person(lab_app, "ann")


@pytest.fixture
def bob(lab_app):
    return new_person(lab_app, "bob")


def listed(client):
    return [dataset["id"] for dataset in client.get("/api/v1/datasets").json()["items"]]


def test_a_member_sees_a_project_until_removed_and_their_token_follows_their_role(ann, bob):
    dataset, members = upload(ann.browser)["id"], f"/projects/{ann.project}/members"
    ann.browser.post(members, data={"email": bob.email, "role": "editor"})
    bob.browser.post(f"/projects/{ann.project}/open")
    token = bob.token("write")
    assert listed(bob.browser) == listed(token) == [dataset]
    assert token.patch(f"/api/v1/datasets/{dataset}", json={"name": "Ours"}).status_code == 200

    ann.browser.post(members, data={"email": bob.email, "role": "viewer"})
    assert token.patch(f"/api/v1/datasets/{dataset}", json={"name": "Mine"}).status_code == 403
    ann.browser.post(f"{members}/remove", data={"email": bob.email})
    assert token.get("/api/v1/datasets").status_code == 401
    assert listed(bob.browser) == []


def test_a_project_keeps_an_owner(ann, bob):
    project = f"/projects/{ann.project}"
    assert "needs an owner" in ann.browser.post(f"{project}/leave").text
    assert (
        "needs an owner"
        in ann.browser.post(f"{project}/members", data={"email": ann.email, "role": "viewer"}).text
    )
    assert (
        "no account"
        in ann.browser.post(f"{project}/members", data={"email": "x@example.org", "role": "owner"}).text
    )
    ann.browser.post(f"{project}/members", data={"email": bob.email, "role": "owner"})
    assert ann.browser.post(f"{project}/leave").status_code == 303
    assert ann.browser.get(project).status_code == 404


def test_deleting_a_project_deletes_its_data_and_tokens(ann):
    dataset, token, project = upload(ann.browser)["id"], ann.token(), ann.project
    ann.browser.post(f"/projects/{project}/delete")
    assert ann.browser.get(f"/api/v1/datasets/{dataset}").status_code == 404
    assert token.get("/api/v1/datasets").status_code == 401
    assert ann.project != project


def test_nobody_revokes_anothers_session_or_makes_a_token_for_anothers_project(ann, bob):
    assert bob.browser.post(f"/account/credentials/{ann.caller.credential.id}/revoke").status_code == 404
    form = {"name": "a", "days": 1, "scope": "read", "project": ann.project}
    assert bob.browser.post("/account/tokens", data=form).status_code == 404
    assert ann.browser.post("/account/tokens", data=form | {"scope": "metrics"}).status_code == 403


def test_names_stay_text(ann):
    ann.browser.post("/projects", data={"name": "<script>alert(1)</script>"})
    for path in ("/projects", f"/projects/{ann.project}", "/account"):
        assert "&lt;script&gt;alert" in ann.browser.get(path).text
        assert "<script>alert" not in ann.browser.get(path).text
