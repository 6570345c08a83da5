"""What a user does, in a few words."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def choose_file(field, content, name="survey.csv"):
    field.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def upload(page, content, name="survey.csv"):
    page.goto("/")
    choose_file(page.get_by_label("Drop a file here"), content, name)
    checked(page)


def checked(page):
    expect(page.locator("#checks[aria-busy=false]")).to_be_attached()
    return page.locator("#checks")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def confirm_codebook(page):
    checked(page)  # the page's script has then drawn the questions
    for box in page.get_by_label("I have checked this").all():
        box.check()
    press(page, "Continue to models")
    page.wait_for_url("**/models")


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
