"""Turning a plan into the folders, files and commands of one host."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel

from brokerlab.cluster import formats, settings
from brokerlab.cluster.inspection import Asked, Inspection
from brokerlab.cluster.plan import Plan
from brokerlab.cluster.topology import ServiceName, Site, join
from brokerlab.errors import InputError

_MAIN_CLASSES = {"kafka": "kafka.Kafka", "zookeeper": "org.apache.zookeeper.server.quorum.QuorumPeerMain"}
_CONFIG_FILES = {"kafka": "server.properties", "zookeeper": "zookeeper.properties"}
# A tool is over in seconds, so it is not worth optimising.
_TOOL_FLAGS = ["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
_TOOL_SCRIPT = """\
#!/bin/sh
{header}# Runs one of Kafka's tools by its class, as in: kafka-tool TopicCommand --help
tool=${{1:?Name a class in org.apache.kafka.tools, such as TopicCommand}}
shift
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
exec {java} "org.apache.kafka.tools.$tool" "$@"
"""


class Folder(BaseModel):
    path: str
    mode: int = 0o755
    owner: str | None = None


class File(Folder):
    text: str
    mode: int = 0o644


class Installation(BaseModel):
    """The parameters of the module cluster_install."""

    record: dict[str, Any] = {}
    user: str | None = None
    folders: list[Folder] = []
    files: list[File] = []


class Node(BaseModel):
    """The parameter of the module cluster_node."""

    service: ServiceName
    user: str | None
    folders: list[Folder]
    files: list[File]
    mounts: list[str]
    data_dirs: list[str]
    format_argv: list[str]
    # Seconds, for start, stop and health. Unlike files, these change with no restart.
    timeouts: dict[str, float]
    asked: Asked


def config_file(site: Site, service: ServiceName) -> str:
    return join(site.layout.config, service, _CONFIG_FILES[service])


@dataclass(frozen=True)
class HostBuilder:
    plan: Plan
    name: str
    inspection: Inspection
    java: str
    # The host's data disks.
    mounts: Sequence[str] = ()
    # For the broker, from roles that add an agent to it.
    added_flags: Sequence[str] = ()

    @property
    def site(self) -> Site:
        return self.plan.topology.sites[self.name]

    @property
    def libs(self) -> str:
        """Named by their contents, so that a running node's jars are never replaced under it."""
        if not self.site.systemd:
            return str(self.plan.libs)
        release = f"kafka-{self.plan.topology.kafka_version}-{self.plan.libs_digest[:8]}"
        return join(self.site.layout.install, release, "libs")

    @property
    def lacks_libs(self) -> bool:
        return self.site.systemd and str(PurePosixPath(self.libs).parent) not in self.inspection.libs

    def refuse_moved_data(self) -> None:
        if not self.inspection.asked or not self.site.services:
            return
        before, after = self.inspection.asked.data_dirs, self._data_dirs(self.site.services[-1])
        # KRaft keeps its metadata in the first directory, so the order matters too.
        if after[: len(before)] != before:
            raise InputError(
                f"{self.name}: its data is in {', '.join(before)}, and disks_devices now gives "
                f"{', '.join(after)}. Disks can only be added after the last. Put the list back, or "
                "destroy the cluster first."
            )

    def installation(self) -> Installation:
        topology, layout = self.plan.topology, self.site.layout
        client, work_dir = settings.client(topology, self.site), join(layout.data, "work")
        client_file = join(layout.config, "client", "client.properties")
        java = shlex.join([self.java, "-Xmx512m", "-cp", join(self.libs, "*")])
        tool = _TOOL_SCRIPT.format(header=formats.HEADER, java=java)
        folders = [
            Folder(path=join(layout.install, "bin")),
            Folder(path=join(layout.install, "addons")),
            Folder(path=join(layout.config, "client")),
            Folder(path=work_dir, owner=self._ssh_user),
        ]
        return Installation(
            record={
                "lab": self.plan.lab,
                "topology": topology.model_dump(mode="json"),
                "services": self.site.services,
                "peers": self._peers(),
                "client_user": self.inspection.user,
                "client": {
                    "bootstrap": topology.bootstrap(self.site.outside),
                    "properties_file": client_file if client else None,
                    "java": self.java,
                    "kafka_libs": self.libs,
                    "work_dir": work_dir,
                },
            },
            user=self.site.user,
            folders=folders + [Folder(path=str(PurePosixPath(self.libs).parent))] * self.site.systemd,
            files=[
                File(path=join(layout.install, "bin", "kafka-tool"), text=tool, mode=0o755),
                File(path=client_file, text=formats.properties(client)),
            ],
        )

    def certificates(self, identity: str | None) -> Installation:
        """`identity` is a new key with its certificate, or None if the host keeps its own."""
        tls, client = join(self.site.layout.config, "tls"), join(self.site.layout.config, "client")
        # The node's copy comes last: it is the one whose presence says that the host has a certificate.
        owners = {client: self._ssh_user, tls: self.site.user}
        files = [File(path=join(folder, "ca.pem"), text=self.plan.ca or "") for folder in owners]
        if identity:
            files += [
                File(path=join(folder, "host.pem"), text=identity, mode=0o600, owner=owner)
                for folder, owner in owners.items()
            ]
        return Installation(folders=[Folder(path=tls)], files=files)

    def node(self, service: ServiceName) -> Node:
        self.refuse_moved_data()
        site, topology, tuned = self.site, self.plan.topology, self.plan.hosts[self.name]
        mounts, data_dirs, variables = (
            self._mounts(service),
            self._data_dirs(service),
            self.inspection.variables,
        )
        folder, logs, config = (
            join(site.layout.config, service),
            join(site.layout.logs, service),
            config_file(site, service),
        )
        log_property, log_settings = settings.logging(topology.kafka_version)
        log_file = File(path=join(folder, "log4j.properties"), text=formats.properties(log_settings))
        class_path = ["-cp", join(self.libs, "*")]
        argv = [
            self.java,
            *tuned.flags[service],
            *(self.added_flags if service == "kafka" else ()),
            f"-D{log_property}={PurePosixPath(log_file.path).as_uri()}",
            *class_path,
            _MAIN_CLASSES[service],
            config,
        ]
        format_argv = []
        if service == "kafka":
            values = {**tuned.broker, **settings.kafka(topology, site, data_dirs)}
            files = [log_file]
            if topology.metadata_mode == "kraft":
                # With `=`, since an id may start with a dash.
                options = ["--ignore-formatted", f"--cluster-id={topology.cluster_id}", "--config", config]
                format_argv = [
                    self.java,
                    *_TOOL_FLAGS,
                    *class_path,
                    "kafka.tools.StorageTool",
                    "format",
                    *options,
                ]
        else:
            values = settings.zookeeper(topology, site, data_dirs[0], tuned.zookeeper)
            files = [log_file, File(path=join(data_dirs[0], "myid"), text=f"{site.zookeeper_id}\n")]
        files.append(File(path=config, text=formats.properties(values), mode=0o640, owner=site.user))
        if site.systemd:
            unit = self._unit(service, argv, logs, mounts)
            files.append(File(path=f"/etc/systemd/system/brokerlab-{service}.service", text=unit))
        files.append(self._launch(service, argv, logs, [file.path for file in files]))
        return Node(
            service=service,
            user=site.user,
            folders=[
                Folder(path=logs, owner=site.user),
                *(Folder(path=path, owner=site.user) for path in data_dirs),
            ],
            files=files,
            mounts=list(mounts),
            data_dirs=data_dirs,
            format_argv=format_argv,
            timeouts={
                "start": variables.kafka_start_timeout,
                "stop": variables.kafka_stop_timeout,
                "health": variables.kafka_health_timeout,
            },
            asked=Asked(
                profile=self.plan.profile,
                heap_bytes=tuned.heap_bytes[service],
                data_dirs=data_dirs,
                mounts=list(mounts),
                **tuned.model_dump(include={"kernel", "disk", "broker", "zookeeper"}),
            ),
        )

    @property
    def _ssh_user(self) -> str | None:
        return self.inspection.user if self.site.systemd else None

    def _mounts(self, service: ServiceName) -> Sequence[str]:
        """ZooKeeper syncs every write, so it keeps off Kafka's disks."""
        if service == "kafka":
            return self.mounts
        return [] if "kafka" in self.site.services else self.mounts[:1]

    def _data_dirs(self, service: ServiceName) -> list[str]:
        return [join(root, service) for root in self._mounts(service) or [self.site.layout.data]]

    def _peers(self) -> dict[str, Any]:
        """Whom the host's health checks ask."""
        topology, tls = self.plan.topology, join(self.site.layout.config, "tls")
        return {
            "node_id": self.site.node_id,
            "zookeeper_id": self.site.zookeeper_id,
            "tls": {"ca": join(tls, "ca.pem"), "identity": join(tls, "host.pem")} if topology.tls else None,
            "brokers": [
                [site.node_id, site.address, site.ports["kafka_broker_port"]]
                for site in topology.group("kafka_broker")
            ],
            "controllers": [
                [site.node_id, site.address, site.ports["kafka_controller_port"]]
                for site in topology.group("kafka_controller")
            ],
            "zookeepers": [
                [site.zookeeper_id, site.address, site.ports["zookeeper_client_port"]]
                for site in topology.group("zookeeper")
            ],
        }

    def _launch(self, service: ServiceName, argv: list[str], logs: str, reads: list[str]) -> File:
        site = self.site
        launch = {
            "argv": argv,
            "cwd": logs,
            "systemd": site.systemd,
            # A change to any of these needs a restart.
            "reads": reads,
        }
        if service == "kafka" and self.plan.topology.needs_certificates:
            reads += [join(site.layout.config, "tls", name) for name in ("ca.pem", "host.pem")]
        if service == "kafka" and site.systemd:
            # A socket keeps the limits that were in force when it was opened.
            kernel = self.plan.hosts[self.name].kernel
            launch["sockets"] = {
                key: value for key, value in sorted(kernel.items()) if key.startswith("net.")
            }
        return File(
            path=join(site.layout.config, service, "launch.json"), text=json.dumps(launch, indent=1) + "\n"
        )

    def _unit(self, service: ServiceName, argv: list[str], logs: str, mounts: Sequence[str]) -> str:
        nofile = self.plan.hosts[self.name].kernel.get("nofile") if service == "kafka" else None
        after_zookeeper = service == "kafka" and "zookeeper" in self.site.services
        lines = [
            "[Unit]",
            f"Description={'Apache Kafka' if service == 'kafka' else 'Apache ZooKeeper'} (brokerlab)",
            "Wants=network-online.target",
            f"After=network-online.target{' brokerlab-zookeeper.service' * after_zookeeper}",
            *(f"RequiresMountsFor={formats.unit_word(mount)}" for mount in mounts),
            *(f"AssertPathIsMountPoint={formats.unit_value(mount)}" for mount in mounts),
            "",
            "[Service]",
            f"User={self.site.user}",
            f"WorkingDirectory={formats.unit_value(logs)}",
            "Environment=LC_ALL=C.UTF-8",
            f"ExecStart={formats.unit_command(argv)}",
            "SuccessExitStatus=143",
            "Restart=on-failure",
            "RestartSec=10",
            # Killing a slow broker would cost a log recovery.
            "TimeoutStopSec=infinity",
            "NoNewPrivileges=yes",
            *([f"LimitNOFILE={nofile}"] if nofile else []),
            "",
            "[Install]",
            "WantedBy=multi-user.target",
        ]
        return formats.HEADER + "\n".join(lines) + "\n"
