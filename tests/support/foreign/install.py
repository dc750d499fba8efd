"""The files of one host, as an operator might have written them."""

import shutil

from brokerlab.tools import kafka
from tests.support.shell import sh

VERSIONS = {"kraft": "4.4.0", "dedicated": "4.4.0", "zookeeper": "3.9.2"}
HOME = "/srv/acme bus"
CONFIG = f"{HOME}/conf/node.cfg"
ZOO_CONFIG = f"{HOME}/conf/zoo.cfg"
QUORUM_CONFIG = f"{HOME}/conf/quorum.cfg"
UNIT, ZOO_UNIT, QUORUM_UNIT = "acme-bus", "acme-keeper", "acme-quorum"
PASSWORD = "not-for-any-log"
LOGIN = (
    f'org.apache.kafka.common.security.plain.PlainLoginModule required username="bus" password="{PASSWORD}"'
)

# The JVM is the script's child, its flags are fixed here, and the properties file has a relative path.
_SCRIPT = """\
#!/bin/bash
cd "{home}"
date +%s >> {name}.starts
java -Xmx{heap} -XX:+UseSerialGC -XX:TieredStopAtLevel=1 {flags} \\
  -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote \\
  -Dlog4j2.configurationFile=conf/log4j2.properties -Dlog4j.configuration=file:conf/log4j.properties \\
  -cp 'lib/*' {main} &
trap 'wait $!; exit 0' TERM
wait $!
"""
_UNIT = """\
[Unit]
Description={name}
{needs}

[Service]
User=acme
ExecStart="{home}/{name}.sh"
Restart=on-failure
RestartSec=2
PrivateTmp=true
LimitNOFILE=16000
"""
_LOGGING = {
    "log4j2.properties": "appender.o.type=Console\nappender.o.name=o\nappender.o.layout.type=PatternLayout\n"
    "appender.o.layout.pattern=%p %m%n\nrootLogger.level=WARN\nrootLogger.appenderRef.o.ref=o\n",
    "log4j.properties": "log4j.rootLogger=WARN,o\nlog4j.appender.o=org.apache.log4j.ConsoleAppender\n"
    "log4j.appender.o.layout=org.apache.log4j.SimpleLayout\n",
}
_COMMON = """\
# Event bus, caf\xe9 team. Ask before you edit.\r
broker.rack = rack-{id}
log.dirs=/data/bus/topics

! threads
num.io.threads : 2
num.network.threads=1
background.threads=2
#queued.max.requests=100
log.cleaner.enable=false
default.replication.factor=3
min.insync.replicas=2
"""
_KRAFT = """\
node.id={id}
process.roles=broker,controller
controller.quorum.voters={voters}
controller.listener.names=QUORUM
listeners=INSIDE://{address}:9092,\\
    QUORUM://{address}:9093
listener.security.protocol.map=INSIDE:SASL_SSL,QUORUM:PLAINTEXT
inter.broker.listener.name=INSIDE
sasl.enabled.mechanisms=PLAIN
sasl.mechanism.inter.broker.protocol=PLAIN
listener.name.inside.plain.sasl.jaas.config={login} user_bus="{password}";
ssl.keystore.type=PEM
ssl.keystore.location=conf/identity.pem
ssl.truststore.type=PEM
ssl.truststore.location=conf/trusted.pem
# the end, with no newline"""
_APART = """\
controller.quorum.voters={quorum}
controller.listener.names=QUORUM
listener.security.protocol.map=INSIDE:SASL_PLAINTEXT,QUORUM:PLAINTEXT
"""
_BROKER = """\
node.id={id}
process.roles=broker
listeners=INSIDE://{address}:9092
inter.broker.listener.name=INSIDE
sasl.enabled.mechanisms=PLAIN
sasl.mechanism.inter.broker.protocol=PLAIN
"""
_CONTROLLER = """\
node.id=10{id}
process.roles=controller
listeners=QUORUM://{address}:9093
log.dirs=/data/bus/quorum
min.insync.replicas=2
"""
_ZOOKEEPER = """\
broker.id={id}
listeners=PLAINTEXT://{address}:9092
zookeeper.connect={keepers}
zookeeper.connection.timeout.ms=120000
"""
_ZOO = "# ensemble\ntickTime=2000\ninitLimit=20\nsyncLimit=10\ndataDir=/data/bus/keeper\nclientPort=2181\n"


def certificate(hosts):
    """One self-signed certificate for all the guests."""
    names = ",".join(f"IP:{guest.address}" for guest in hosts)
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
    subject = ["-subj", "/CN=bus", "-addext", f"subjectAltName={names}", "-out", "trusted.pem"]
    sh("openssl", "req", "-x509", *key, *subject, cwd=hosts.folder)


def install(hosts, guest, mode, extra=""):
    """`extra` is more lines for the broker's properties, which win over those above them."""
    number = hosts.guests.index(guest) + 1
    guest.sh(f"useradd --system acme; mkdir -p /data/bus; mkfs.ext4 -q {guest.disks[0]}")
    guest.sh(f"mount {guest.disks[0]} /data/bus; mkdir -p '{HOME}/conf' /data/bus/keeper")
    home = guest.path(HOME)
    shutil.copytree(kafka.libs(VERSIONS[mode]), home / "lib")
    for name, text in _LOGGING.items():
        (home / "conf" / name).write_text(text)
    values = {
        "id": number,
        "address": guest.address,
        "voters": ",".join(f"{n}@{each.address}:9093" for n, each in enumerate(hosts, 1)),
        "quorum": ",".join(f"10{n}@{each.address}:9093" for n, each in enumerate(hosts, 1)),
        "keepers": ",".join(f"{each.address}:2181" for each in hosts),
        "login": LOGIN,
        "password": PASSWORD,
    }
    config = _COMMON + {"kraft": _KRAFT, "dedicated": _APART + _BROKER, "zookeeper": _ZOOKEEPER}[mode]
    text = config.format(**values) + (f"\n{extra}" if extra else "")
    guest.path(CONFIG).write_bytes(text.encode("latin-1"))
    other = {"dedicated": QUORUM_UNIT, "zookeeper": ZOO_UNIT}.get(mode)
    needs = f"Requires={other}.service\nAfter={other}.service" if other else ""
    flags = "-Djava.security.auth.login.config=conf/jaas.conf" if mode == "dedicated" else ""
    _service(guest, UNIT, "kafka.Kafka conf/node.cfg", "300m", flags, needs)
    if mode == "kraft":
        trusted = (hosts.folder / "trusted.pem").read_text()
        (home / "conf/trusted.pem").write_text(trusted)
        (home / "conf/identity.pem").write_text((hosts.folder / "key.pem").read_text() + trusted)
        _format(guest, CONFIG)
    elif mode == "dedicated":
        (home / "conf/jaas.conf").write_text(f'KafkaServer {{\n  {LOGIN}\n  user_bus="{PASSWORD}";\n}};\n')
        guest.path(QUORUM_CONFIG).write_text((_APART + _CONTROLLER).format(**values))
        _service(guest, QUORUM_UNIT, "kafka.Kafka conf/quorum.cfg", "200m", "", "")
        _format(guest, CONFIG)
        _format(guest, QUORUM_CONFIG)
    else:
        servers = "".join(f"server.{n}={each.address}:2888:3888\n" for n, each in enumerate(hosts, 1))
        guest.path(ZOO_CONFIG).write_text(_ZOO + servers)
        guest.path("/data/bus/keeper/myid").write_text(f"{number}\n")
        main = "org.apache.zookeeper.server.quorum.QuorumPeerMain conf/zoo.cfg"
        _service(guest, ZOO_UNIT, main, "96m", "-Dzookeeper.admin.enableServer=false", "")
    guest.sh(f"chown -R acme: '{HOME}' /data/bus; chmod 640 '{HOME}'/conf/*; chmod +x '{HOME}'/*.sh")
    guest.sh(f"systemctl daemon-reload; systemctl start {UNIT}")


def _format(guest, config):
    tool = "java -XX:TieredStopAtLevel=1 -cp 'lib/*' kafka.tools.StorageTool"
    guest.sh(f"cd '{HOME}'; {tool} format -t acmeEventBusClusterAAA -c '{config}'")


def _service(guest, name, main, heap, flags, needs):
    script = _SCRIPT.format(home=HOME, name=name, main=main, heap=heap, flags=flags)
    guest.path(f"{HOME}/{name}.sh").write_text(script)
    guest.path(f"/etc/systemd/system/{name}.service").write_text(
        _UNIT.format(home=HOME, name=name, needs=needs)
    )
