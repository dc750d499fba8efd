import json

import pytest

CLIENT = "/etc/brokerlab/client/client.properties"


class Client:
    """Kafka's own tools on one host, set up as the lab sets up its clients."""

    def __init__(self, host):
        self.host = host
        self.bootstrap = json.loads(host.file("/etc/brokerlab/cluster.json").content)["client"]["bootstrap"]

    def tool(self, arguments):
        return self.host.check_output(f"/opt/brokerlab/bin/kafka-tool {arguments}")

    def round_trip(self, topic, replicas, records=2000):
        """How many records were acknowledged, and how many came back."""
        server = f"--bootstrap-server {self.bootstrap} --topic {topic}"
        self.tool(
            f"TopicCommand {server} --command-config {CLIENT} --create --partitions 6 "
            f"--replication-factor {replicas}"
        )
        sent = self.tool(f"VerifiableProducer {server} --producer.config {CLIENT} --max-messages {records}")
        read = self.tool(
            f"consumer.ConsoleConsumer {server} --consumer.config {CLIENT} --from-beginning "
            f"--max-messages {records} --timeout-ms 60000"
        )
        return sent.count('"producer_send_success"'), len({line for line in read.split() if line.isdigit()})


@pytest.fixture(scope="session")
def client_on():
    return Client
