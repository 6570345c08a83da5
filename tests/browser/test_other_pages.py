import pytest

from tests.browser.actions import assert_accessible


@pytest.mark.parametrize(
    ("address", "content"),
    [("/docs", ".opblock"), ("/datasets", "h1"), ("/account", "form"), ("/survey-size", "form")],
)
def test_the_page_is_accessible(page, address, content):
    page.goto(address)
    page.wait_for_selector(content)
    assert_accessible(page)
