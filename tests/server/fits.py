"""Catching a real analysis in mid-fit, and checking how it ended."""

import os
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.serving import ended, wait_for
from tests.sites import analyse, upload


def fault_settings(folder):
    path = os.pathsep.join(filter(None, [str(Path(__file__).parent / "faults"), os.getenv("PYTHONPATH")]))
    return {"PYTHONPATH": path, "FAULTS": folder, "webhook_hosts": "127.0.0.1"}


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Fits:
    def __init__(self, folder, client):
        self.folder, self.client = folder, client
        self.dataset = upload(client)["id"]
        self.expected = self._outputs(self.start())

    def start(self, **spec):
        return analyse(self.client, self.dataset, **spec)

    def started(self):
        """The fit process of each step that has begun."""
        return [int(pid) for pid in (self.folder / "started").read_text().split()]

    @contextmanager
    def held(self):
        """Gives an analysis and its fit process, which stays in its first step until the block ends."""
        (self.folder / "started").write_text("")
        (self.folder / "hold").touch()
        try:
            analysis = self.start()
            yield analysis, psutil.Process(wait_for(self.started)[0])
        finally:
            (self.folder / "hold").unlink()

    def attempts(self, analysis):
        """Checks that it ends with the result of an undisturbed run, and gives each step's attempts."""
        outputs = self._outputs(analysis)
        assert outputs == self.expected, (outputs[0], self.expected[0])
        return [step["attempts"] for step in ended(self.client, analysis)["steps"]]

    def _outputs(self, analysis):
        view = ended(self.client, analysis)
        assert view["state"] == "done", view
        result = self.client.get(f"/api/v1/analyses/{analysis}/result").json()
        del result["models"]["gpcm"]["cpu_seconds"]
        return result, self.client.get(f"/api/v1/analyses/{analysis}/files/gpcm/respondents.csv").text
