"""The admin calls that concern consumer groups."""

import subprocess
from pathlib import Path

import pytest

from brokerlab.status.snapshot import take
from brokerlab.tools import agent
from brokerlab.tools.java import java
from tests.support.kafka import LIGHT

pytestmark = pytest.mark.kafka

DAY = 86_400_000
GROUPS = ["behind", "abreast", "squatter"]


@pytest.fixture(scope="module")
def readers(kafka, two_agents):
    two_agents.admin.create_topics(["aged"], 2, 1)
    source = Path(__file__).with_name("OldReaders.java")
    command = [java(), *LIGHT, "-cp", f"{agent.jars()}/*", source, kafka.bootstrap, "aged"]
    subprocess.run(command, check=True, timeout=180)
    yield
    two_agents.admin.delete_groups(GROUPS)
    two_agents.admin.delete_topics(["aged"])


@pytest.mark.parametrize(
    ("age", "unread"), [(DAY, {"behind": 10}), (4 * DAY, {}), (0, {"behind": 15, "abreast": 5})]
)
def test_what_a_shorter_retention_would_take_is_counted(readers, fleet, age, unread):
    assert fleet.admin.unread_older_than("aged", age) == unread


def test_a_group_is_deleted_though_a_member_never_left(readers, fleet):
    def members():
        return [group.members for group in take(fleet, 30).groups if group.name == "squatter"]

    assert members() == [1]
    fleet.admin.delete_groups(["squatter"])
    assert members() == []
