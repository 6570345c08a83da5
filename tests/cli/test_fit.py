import pytest

from tests.serving import run
from tests.sites import small_survey


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        # Windows saves with these encodings. Reaching the model's name shows that the file was read.
        ('{"models": ["gpmc"]}'.encode("utf-16"), "no model 'gpmc'"),
        ('{"models": ["gpmc"]}'.encode("utf-8-sig"), "no model 'gpmc'"),
        (b'{"models": ["gpcm"}', "line 1 column 19"),
        (b'{"scales": {"a": ["a1", "a2", "b9"]}}', "b9"),
    ],
)
def test_a_bad_specification_exits_with_its_cause_and_writes_nothing(tmp_path, spec, cause):
    (tmp_path / "survey.csv").write_bytes(small_survey())
    (tmp_path / "spec.json").write_bytes(spec)
    ran = run(
        tmp_path, "fit", tmp_path / "survey.csv", "--spec", tmp_path / "spec.json", "--out", tmp_path / "out"
    )
    assert (ran.returncode, ran.stdout) == (2, "")
    assert cause in ran.stderr
    assert "Traceback" not in ran.stderr
    assert not (tmp_path / "out").exists()
