import json
import logging

from stylemix.jobs.logs import JsonFormatter


def test_an_error_is_logged_by_type_and_place_without_its_message():
    try:
        int("an answer")
    except ValueError as error:
        record = logging.makeLogRecord(
            {"msg": "step raised", "job": "j1", "exc_info": (ValueError, error, None)}
        )
    line = JsonFormatter().format(record)
    entry = json.loads(line)
    assert (entry["event"], entry["job"], entry["error"]) == ("step raised", "j1", "ValueError")
    assert entry["stack"][0].startswith(__file__)
    assert "an answer" not in line
