"""The snapshot, the plan file, its export, and the commands that work on them offline."""

import json
import subprocess
import sys

import pytest

from brokerlab.errors import InputError
from brokerlab.rebalance import plan_file, snapshot
from brokerlab.rebalance.plan import MorePartitions, Plan, ShorterRetention, Step
from brokerlab.rebalance.proposals import make_plan
from brokerlab.rebalance.snapshot import Mount, Place
from tests.rebalance.made_up import GB, chosen, cluster, drawn, partition, places

PLAN = """\
format: 1
cluster: c
steps:
  - {topic: t, partition: 0, from: ["1:/a/kafka", "2:/a/kafka"], to: ["3:/b/kafka", "2:/a/kafka"], elect: yes}
shorter_retention:
  - {topic: t, from: 7d, to: 36h}
"""


def read(folder, text, encoding="utf-8"):
    (folder / "plan.yml").write_text(text, encoding)
    return plan_file.read(folder / "plan.yml")


def brokerlab(*args):
    return subprocess.run([sys.executable, "-m", "brokerlab", *args], capture_output=True, text=True)


def test_snapshots_and_plans_read_back_as_written(tmp_path):
    for seed in range(25):
        seen, options = drawn(seed)
        (tmp_path / "snapshot.json").write_text(snapshot.dump(seen))
        assert snapshot.read(tmp_path / "snapshot.json") == seen
        plan = make_plan(seen, options)
        assert read(tmp_path, plan_file.dump(plan, seen, "One. Two.")) == plan


@pytest.mark.parametrize("path", ["/my disk: #1", '/"q"/\u201cx\u201d \u2013 caf\xe9\\', "/new\nline\u00a0"])
def test_odd_paths_and_names_stay_as_they_are(tmp_path, path):
    seen = cluster("1a", [partition("no-0", "1a", 1)])
    seen.mounts.append(Mount(1, path, [path], GB, GB))
    odd = (Place(1, path),)
    plan = Plan(
        "-x",
        [Step("no", 0, places("1a"), odd)],
        [MorePartitions("1e3", 1, (odd,))],
        [ShorterRetention("null", -1, 1500)],
    )
    assert read(tmp_path, plan_file.dump(plan, seen, "")) == plan


def test_a_plan_saved_on_windows_exports_to_kafkas_json(tmp_path):
    plan = read(tmp_path, PLAN.replace("\n", "\r\n"), "utf-16")
    assert plan.shorter_retention == [ShorterRetention("t", 604_800_000, 129_600_000)]
    assert json.loads(plan_file.export(plan)) == {
        "version": 1,
        "partitions": [{"topic": "t", "partition": 0, "replicas": [3, 2], "log_dirs": ["/b/kafka", "any"]}],
    }


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format: 1", "format: 2", "newer brokerlab"),
        ("elect:", "elcet:", r"plan.yml:4: .*Did you mean elect\?"),
        ('"3:/b/kafka", ', "", "has 1 replicas, and `from` has 2"),
        ("3:/b", "2:/b", "each on a different broker"),
        ("3:/b", "3:b", "not a broker and a log directory"),
        ("36h", "7", "needs a unit"),
        ("36h", "8d", "no shorter"),
        ("shorter_retention:", PLAN.splitlines()[3] + "\nshorter_retention:", "t-0 is on line 4 too"),
    ],
)
def test_a_bad_edit_is_named(tmp_path, old, new, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, PLAN.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format":1', '"format":2', "newer brokerlab"),
        ('"write":1000000', '"write":-1', r"partitions\.0\.write"),
        ('[1,"/a/kafka"', '[1,"/z"', "t-0 is in 1:/z, which is not in `mounts`"),
        ("{", "", "is not JSON"),
    ],
)
def test_a_damaged_snapshot_is_named(tmp_path, old, new, said):
    text = snapshot.dump(cluster("1a", [partition("t-0", "1a", 1)]))
    (tmp_path / "s.json").write_text(text.replace(old, new, 1))
    with pytest.raises(InputError, match=said):
        snapshot.read(tmp_path / "s.json")


def test_variables_take_units():
    options = chosen(window="2min", throttle="1.5 MiB/s", budget="2TB", tolerance=0.125, exclude="a,b*")
    assert (options.window, options.throttle, options.budget) == (120, 1.5 * 2**20, 2e12)
    assert (options.tolerance, options.exclude) == (0.125, ["a", "b*"])
    with pytest.raises(InputError, match=r"rebalance_min_free is 15: .*write 15%"):
        chosen(min_free=15)


def test_planning_offline(tmp_path):
    seen = cluster("1a 1b", [partition("a-0", "1a", 5), partition("b-0", "1a", 5, 2 * GB)])
    (tmp_path / "snapshot.json").write_text(snapshot.dump(seen))
    folder = tmp_path / "my plan"
    done = json.loads(brokerlab("rebalance", tmp_path, "--exclude", "a", "-o", folder, "--json").stdout)
    assert (done["bytes_to_copy"], [each["predicted"] for each in done["mounts"]]) == (2 * GB, [5e6, 5e6])
    assert brokerlab("export-plan", folder / "plan.yml").stdout == (folder / "reassignment.json").read_text()
    for flags, said in [(["-o", folder], "already has plan.yml"), (["--budget", "5G"], "--budget is '5G'")]:
        refused = brokerlab("rebalance", tmp_path, *flags)
        assert refused.returncode == 2
        assert said in refused.stderr
