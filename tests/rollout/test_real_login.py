"""What a real broker's authorizer hides from the admin client."""

import pytest

from brokerlab.remote.link import CommandFailed
from tests.rollout.real import admin_agent
from tests.support.kafka import LocalKafka
from tests.support.shell import sh, wait_until

pytestmark = [pytest.mark.kafka, pytest.mark.slow]

AUTHORIZER = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": "true",
}


def allow(brokers, user, operations, *resource):
    """The first rule on a resource denies everyone all that it does not allow."""
    what = [word for operation in operations for word in ("--operation", operation)]
    sh(*brokers.tool("AclCommand", "--add", "--allow-principal", f"User:{user}", *what, *resource))


def refusal(kafka):
    try:
        kafka.health(kraft=True)
    except CommandFailed as error:
        return str(error)
    return ""


def test_a_login_must_see_every_topic_and_the_log_directories(tmp_path):
    with (
        LocalKafka(tmp_path, settings=AUTHORIZER, heap="256m") as brokers,
        admin_agent(brokers.launch()) as kafka,
    ):
        kafka.admin.create_topics(["open", "payroll", "ledger", "brief"], 1, 1)
        kafka.admin.delete_topics(["brief"])
        assert {each["topic"] for each in kafka.health(True)["partitions"]} == {
            "open",
            "payroll",
            "ledger",
        }

        allow(brokers, "other", ["All"], "--topic", "payroll")
        allow(brokers, "ANONYMOUS", ["Describe"], "--topic", "ledger")
        wait_until(lambda: "ledger" in refusal(kafka), 30, "the rules to apply")
        assert kafka.admin.list_topics() == ["ledger", "open"]
        assert "may not describe: payroll. " in refusal(kafka)
        assert "settings of these topics: ledger. " in refusal(kafka)

        allow(brokers, "ANONYMOUS", ["Describe", "DescribeConfigs"], "--topic", "*")
        wait_until(lambda: not refusal(kafka), 30, "the fix that the error names to work")

        allow(brokers, "ANONYMOUS", ["ClusterAction", "DescribeConfigs"], "--cluster")
        wait_until(lambda: "DescribeConfigs on the cluster" in refusal(kafka), 30, "the cluster's rule")
