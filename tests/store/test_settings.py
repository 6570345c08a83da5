import re
from pathlib import Path

import pytest

from stylemix.spec.errors import InputError
from stylemix.store.settings import Settings


def test_the_docs_list_exactly_the_settings():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    documented = set(re.findall(r"^\| `STYLEMIX_(\w+)`", page, re.MULTILINE))
    assert documented == {name.upper() for name in Settings.model_fields}


def test_lists_are_separated_by_commas(monkeypatch):
    monkeypatch.setenv("STYLEMIX_ALLOWED_HOSTS", "Lab.example.org, stats")
    assert Settings.load().allowed_hosts == ["lab.example.org", "stats"]


@pytest.mark.parametrize(("name", "value"), [("CORES", "0"), ("PUBLIC_URL", "lab"), ("LOG_LEVEL", "loud")])
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"STYLEMIX_{name}", value)
    with pytest.raises(InputError, match=f"STYLEMIX_{name} "):
        Settings.load()
