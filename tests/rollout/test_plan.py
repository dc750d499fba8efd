import itertools

import pytest

from brokerlab.errors import InputError
from brokerlab.kafka import dynamic
from brokerlab.kafka.admin import Setting
from brokerlab.kafka.view import Node
from brokerlab.production.discovery import Process
from brokerlab.production.inventory import parse
from brokerlab.profile.resolve import HostShape, resolve_sections
from brokerlab.rollout import jvm, profile_settings
from brokerlab.rollout.model import Options
from brokerlab.rollout.plan import Facts, plan_node
from tests.rollout import real
from tests.rollout.simulated import sections

BROKER = Node(name="b", host="b", unit="k.service", roles=["broker"], id=1)


def setting(value, source="STATIC_BROKER_CONFIG", read_only=False):
    return Setting(value=value, source=source, read_only=read_only, sensitive=False)


def planned(goal, text="", settings=None, node=BROKER, **process):
    running = Process(config_path="/c", config_text=text, **process)
    return plan_node(Facts(node, running, "4.4.0", 8 << 30, 1000, 900, settings or {}), sections(**goal))


def new_text(plan):
    return plan.contents[plan.swaps[0].after]


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("num.io.threads=8\n", setting("4", dynamic.OWN), [("4", "dynamic; the file has 8", "live", False)]),
        ("num.io.threads=4\n", setting("8", dynamic.OWN), [("8", "dynamic; the file has 4", "file", True)]),
        ("num.io.threads=4\n", setting("4"), [("4", "file", "live", True)]),
        ("", setting("4", "DYNAMIC_DEFAULT_BROKER_CONFIG"),
         [("4", "dynamic, cluster-wide; the file has nothing", "live", True)]),
        ("", setting("8", "DEFAULT_CONFIG"), []),
    ],
)  # fmt: skip
def test_the_plan_shows_the_value_in_force_and_makes_the_file_agree(text, now, expected):
    plan = planned({"broker": {"num.io.threads": "8"}}, text, {"num.io.threads": now})
    assert [(each.before, each.source, each.how, bool(plan.swaps)) for each in plan.changes] == expected


def test_a_plugins_key_is_judged_by_the_file_and_needs_a_restart():
    assert planned({"broker": {"acme.x": "1"}}, "acme.x = 1 \n").changes == []
    assert planned({"broker": {"acme.x": "2"}}, "acme.x = 1\n").restarts


def test_a_controller_takes_only_the_keys_that_controllers_read():
    node = BROKER.model_copy(update={"roles": ["controller"]})
    goal = {
        "broker": {"num.io.threads": "2", "broker.session.timeout.ms": "7"},
        "jvm": {"heap": str(1 << 32)},
    }
    assert [each.key for each in planned(goal, node=node).changes] == ["broker.session.timeout.ms"]


@pytest.mark.parametrize(
    ("goal", "given", "words"),
    [
        ({"jvm": {"heap": str(7 << 30)}}, {}, "7168 MiB, over 75% of the 8192 MiB"),
        ({"jvm": {"UseZGC": "true"}}, {"inherits_environment": False}, "cannot reach the broker"),
        (
            {"jvm": {"UseZGC": "true"}},
            {"java_variables": {"_JAVA_OPTIONS": "-Xss1m"}},
            "cannot reach the broker",
        ),
        ({"jvm": {"UseZGC": "true"}}, {"bound_units": ["a.service"]}, "a.service would stop along"),
        (
            {"jvm": {"UseZGC": "true"}},
            {
                "text": "process.roles=broker\nnum.io.threads=8\n",
                "settings": {"num.io.threads": setting("17", dynamic.OWN)},
            },
            "Put num.io.threads: 17 in the profile",
        ),
        ({"jvm": {"UseZGC": "true"}}, {"stops_others": True}, "runs kafka-server-stop"),
        ({"kernel": {"nofile": "950"}}, {}, "900 files are open"),
        ({"broker": {"a.b": "2"}}, {"arguments": ["/c", "--override", "a.b=1"]}, "--override"),
        ({"broker": {"log.retention.hours": "2"}}, {"settings": {"log.retention.ms": setting("5")}}, "hides"),
    ],
)
def test_refusals(goal, given, words):
    assert words in " ".join(planned(goal, **given).refusals)


def test_somebody_elses_edit_that_a_restart_would_bring_in_is_named():
    plan = planned({"jvm": {"UseZGC": "true"}}, "num.partitions=9\n", {"num.partitions": setting("1")})
    assert plan.notes == ["The restart also brings in earlier edits to the file: num.partitions."]


def test_a_value_that_a_rollback_cannot_bring_back_is_named():
    plan = planned({"broker": {"a.b": "9"}}, "a.b=9\n", {"a.b": setting("1", read_only=True)})
    assert plan.notes == ["The file has a.b=9 already, so a rollback cannot bring back 1."]


def test_only_the_flags_that_differ_are_added_and_another_collector_is_turned_off():
    plan = planned(
        {"jvm": {"heap": str(2 << 30), "UseZGC": "true", "flags": "-Dx=50%"}},
        options=["-Xmx1g", "-Xms2048M", "-XX:+UseG1GC", "-Dsecret=hunter2"],
        java_variables={"_JAVA_OPTIONS": '-Xmx3g -Dkept="a b"'},
        unit_java_options='-Xmx3g -Dkept="a b"',
    )
    assert new_text(plan).endswith(
        '"_JAVA_OPTIONS=-Dkept=\\"a b\\" -Xmx2g -XX:+UseZGC -Dx=50%% -XX:-UseG1GC"\n'
    )
    assert plan.changes[0].before == "3g"
    assert "hunter2" not in plan.model_dump_json()


def test_flags_that_the_next_start_would_lose_are_drift_and_need_no_restart():
    plan = planned({"jvm": {"UseZGC": "true"}}, java_variables={"_JAVA_OPTIONS": "-XX:+UseZGC"})
    assert ([(each.key, each.how) for each in plan.changes], plan.refusals) == ([("UseZGC", "file")], [])
    assert "_JAVA_OPTIONS=-XX:+UseZGC" in new_text(plan)


def test_the_trial_jvm_takes_no_port_file_or_memory_of_the_brokers():
    unsafe = "-javaagent:x=7071 -Xlog:gc:file=/l -Xloggc:/l -XX:+AlwaysPreTouch -Djmxremote.port=1"
    assert jvm.safe_to_try([*unsafe.split(), "-Xmx6g", "-XX:+UseG1GC"]) == ["-Xmx6g", "-XX:+UseG1GC"]
    assert jvm.safe_to_try(["-Xms6g", "-XX:+UseZGC"])[-1] == "-Xms32m"


def test_thread_counts_move_by_at_most_a_factor_of_two():
    for now, goal in itertools.product(range(1, 70), repeat=2):
        path = [now, *map(int, dynamic.steps("num.io.threads", str(now), str(goal)))]
        assert path[-1] == goal
        assert all(old / 2 <= new <= old * 2 for old, new in itertools.pairwise(path))
    assert dynamic.steps("log.retention.ms", "1", "1000") == ["1000"]


def test_a_profile_brings_none_of_stocks_settings_to_production(tmp_path):
    real.profile(tmp_path, "broker: {num.io.threads: 3}\n", "base")
    profile = profile_settings.load(real.profile(tmp_path, "extends: base.yml\ndisk: {read_ahead_kb: 8}\n"))
    assert resolve_sections(profile, HostShape(8, 64 << 30, 3, "4.4.0", "kraft")) == sections(
        broker={"num.io.threads": "3"}, disk={"read_ahead_kb": "8"}
    )
    digest = profile_settings.digest(profile)
    real.profile(tmp_path, "broker: {num.io.threads: 4}\n", "base")
    assert profile_settings.digest(profile) != digest
    with pytest.raises(InputError, match="lab_profile"):
        profile_settings.load("stock")


@pytest.mark.parametrize(
    ("name", "value"),
    [("waves", "50,10"), ("waves", [0]), ("soak_seconds", "soon"), ("tolerance", "nan"), ("pause", "maybe")],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(InputError, match=f"rollout_{name} is "):
        parse(Options, "rollout", real.defaults() | {f"rollout_{name}": value})
