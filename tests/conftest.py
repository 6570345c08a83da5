import os

import pytest

from stylemix.analysis.runtime import configure_process

configure_process()

pytest_plugins = ["tests.sites"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips: {report.longrepr}"
    return report
