"""Payload files and profiles: matched by content, and never named by an absolute path."""

import hashlib
import json
import shutil

import pytest

from brokerlab.errors import InputError
from brokerlab.lab.model import Lab
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import HostShape, resolve
from brokerlab.results import payload_hashes
from brokerlab.results.lifecycle import open_run
from brokerlab.suite.load import load_suite
from brokerlab.suite.shape import Shape
from brokerlab.trials import prepare
from brokerlab.workflow.checks import check_inputs
from brokerlab.workflow.finish import close_run
from tests.support import runs

FIXED = "base: {payload_file: FILE}"
VARIED = "sweeps: [{vary: {payload_file: [FILE]}}]"


@pytest.fixture
def measure(tmp_path):
    """A run of a suite whose payload file is at `path`. Its second point, if any, is twice as fast."""

    def one(name, path, content=b"one\ntwo\n", text=FIXED, hashed=True, **fields):
        file = tmp_path / path
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
        (tmp_path / "suite.yml").write_text(text.replace("FILE", str(file)))
        suite = load_suite(tmp_path / "suite.yml")
        trials = [each for n, point in enumerate(suite.points, 1) for each in runs.trials(point, 1000 * n)]
        hashes = payload_hashes.of_suite(suite) if hashed else {}
        folder = runs.write(
            tmp_path / name, suite.points, trials, suite=suite, payload_hashes=hashes, **fields
        )
        return folder.path

    return one


@pytest.mark.parametrize("text", [FIXED, VARIED])
def test_one_payload_at_two_paths_is_alike(measure, brokerlab, tmp_path, text):
    both = measure("a", "data/x.txt", text=text), measure("b", "data/y.txt", text=text)
    shutil.rmtree(tmp_path / "data")
    status, out, _ = brokerlab("compare", *both, "--fail-below", "5%", "--strict", "--json")
    assert (status, len(json.loads(out)["points"])) == (0, 1)
    assert "no hash" not in out


@pytest.mark.parametrize("text", [FIXED, VARIED])
def test_other_contents_at_one_path_are_not_and_that_is_the_reason(measure, brokerlab, text):
    both = measure("a", "x.txt", text=text), measure("b", "x.txt", b"six\nten\n", text)
    assert "contents differ" in json.loads(brokerlab("compare", *both, "--json")[1])["unmatched"][0]["why"]
    status, _, errors = brokerlab("compare", *both, "--fail-below", "5%")
    assert (status, "contents differ" in errors, "repeats" in errors) == (2, True, False)


@pytest.mark.parametrize("hashed", [True, False])
@pytest.mark.parametrize(
    ("path", "content", "gone", "why"),
    [
        ("old/x.txt", b"one\ntwo\n", True, None),
        ("new/y.txt", b"one\ntwo\n", False, None),
        ("new/x.txt", b"one\ntwo\n", True, None),
        ("new/x.txt", b"six\nten\n", False, "contents differ"),
        ("new/y.txt", b"one\ntwo\n", True, "no longer at its path"),
    ],
)
def test_a_run_with_no_hash_is_matched_on_what_is_left(
    measure, brokerlab, tmp_path, hashed, path, content, gone, why
):
    both = measure("a", "old/x.txt", hashed=False), measure("b", path, content, hashed=hashed)
    if gone:
        shutil.rmtree(tmp_path / "old")
    found = json.loads(brokerlab("compare", *both, "--json")[1])
    assert why in found["unmatched"][0]["why"] if why else len(found["points"]) == 1
    assert any(line.startswith("a recorded no hash of x.txt") for line in found["cautions"])


def test_a_run_records_the_hash_and_does_not_resume_on_other_records(tmp_path):
    (file := tmp_path / "x.txt").write_text("one\n")
    (suite := tmp_path / "suite.yml").write_text("base: {payload_file: x.txt}")
    places = dict.fromkeys(("workspace", "state_dir", "results_dir"), tmp_path)
    lab = Lab(
        name="a", kind="local", suite=str(suite), scale=1, profile="stock", keep=False, brokers=3, **places
    )
    folder = open_run(lab, runs.run([]).suite)
    with folder.editing() as run:
        prepare._plan(run, lab, runs.cluster(), None)
    assert folder.read().payload_hashes == {str(file): hashlib.sha256(b"one\n").hexdigest()}
    lab.resume = folder.path
    check_inputs(lab, Shape(), True)
    file.write_text("two\n")
    with pytest.raises(InputError, match=r"x\.txt has changed"):
        check_inputs(lab, Shape(), True)
    with pytest.raises(InputError, match=r"x\.txt has changed"):
        open_run(lab, run.suite)
    close_run(folder)
    assert "changed during the run" in folder.read().notes[0]


@pytest.mark.parametrize(
    "vary", ["producer.batch.size: [16384, 65536]", "profile: [mine/site.yml, mine/fast.yml]"]
)
def test_what_recommend_writes_has_no_absolute_path_and_runs_elsewhere(measure, brokerlab, tmp_path, vary):
    (mine := tmp_path / "mine").mkdir()
    (mine / "common.yml").write_text("extends: throughput\nbroker: {num.io.threads: 2 * cores}")
    (mine / "site.yml").write_text(f"extends: {mine}/common.yml\nbroker: {{num.replica.fetchers: 3}}")
    (mine / "fast.yml").write_text("extends: site.yml\njvm: {flags: [-Xss2m]}\nkernel: {vm.swappiness: 010}")
    text, content = f"{FIXED}\nsweeps: [{{vary: {{{vary}}}}}]", b"\xff\x00\r\nrecord"
    run = measure("r", "mine/x.bin", content, text, profile=str(mine / "site.yml"))
    shape = HostShape(4, 2**34, 3, "4.4.0", "kraft")
    wanted = resolve(load_profile(mine / ("fast.yml" if "profile" in vary else "site.yml")), shape)
    assert brokerlab("recommend", run)[0] == 0
    moved = shutil.move(run / "recommend", tmp_path / "moved")
    shutil.rmtree(mine)
    assert not [file.name for file in moved.iterdir() if str(tmp_path).encode() in file.read_bytes()]
    tuning = resolve(load_profile(moved / "profile.yml"), shape)
    assert tuning == wanted
    _, changed = load_suite(moved / "confirm.yml").points
    assert payload_hashes.content(changed.payload_file) == content


def test_recommend_does_not_copy_a_payload_that_has_changed(measure, brokerlab, tmp_path):
    run = measure("r", "x.txt", text=f"{FIXED}\nsweeps: [{{vary: {{producer.batch.size: [16384, 65536]}}}}]")
    (tmp_path / "x.txt").write_text("six\nten\n")
    found = json.loads(brokerlab("recommend", run, "--json")[1])
    assert "copy-of-x.txt" not in found["files"]
    assert "has changed since the run. Put the file" in found["cautions"][-1]
