import json
from datetime import UTC, datetime

import pytest

from brokerlab.errors import InputError
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Trial


def trial(repeat):
    now = datetime.now(UTC)
    return Trial(point="base/1", repeat=repeat, started=now, ended=now, status="failed")


@pytest.mark.parametrize(("cut", "kept"), [(1, [1, 2]), (30, [1])], ids=["its newline", "half of it"])
def test_a_last_line_that_a_crash_cut_short(tmp_path, cut, kept):
    folder, file = RunFolder(tmp_path), tmp_path / "trials.jsonl"
    folder.append(trial(1))
    folder.append(trial(2))
    file.write_bytes(file.read_bytes()[:-cut])
    assert [each.repeat for each in folder.trials()] == kept
    folder.append(trial(3))
    assert [each.repeat for each in folder.trials()] == [*kept, 3]


def test_damage_elsewhere_is_not_passed_over(tmp_path):
    (tmp_path / "trials.jsonl").write_text("{\n")
    with pytest.raises(InputError, match="line 1 is damaged"):
        list(RunFolder(tmp_path).trials())


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade brokerlab"):
        RunFolder(tmp_path).read()
