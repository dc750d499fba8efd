"""A cluster that we cannot log in to: its client settings, and what it says of itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import serialization

from brokerlab import paths
from brokerlab.cluster.access import Access
from brokerlab.errors import InputError, LabError
from brokerlab.kafka.fleet import CommandFailed, Fleet
from brokerlab.lab.cluster import Cluster
from brokerlab.lab.model import Lab

_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
_LOGIN_MODULES = {
    "PLAIN": "org.apache.kafka.common.security.plain.PlainLoginModule",
    "SCRAM-SHA-256": "org.apache.kafka.common.security.scram.ScramLoginModule",
    "SCRAM-SHA-512": "org.apache.kafka.common.security.scram.ScramLoginModule",
}


@dataclass(frozen=True)
class Client:
    """What every client needs. `pem_files` are by the setting that must name each."""

    bootstrap: str
    protocol: str
    properties: dict[str, str]
    pem_files: dict[str, str]


def client(given: Mapping[str, Any]) -> Client:
    """Check the `external_` variables, which `given` holds without that prefix. No error quotes a secret."""
    listed = (
        given["bootstrap"] if isinstance(given["bootstrap"], list) else str(given["bootstrap"]).split(",")
    )
    addresses = [str(address).strip() for address in listed]
    if not all(re.fullmatch(r"(\[[0-9a-fA-F:]+\]|[\w.-]+):\d{1,5}", address) for address in addresses):
        raise InputError(
            "external_bootstrap must be host:port, or several joined by commas. Set it in the inventory."
        )
    protocol = _one_of(given, "security_protocol", _PROTOCOLS)
    properties, pem_files = {"security.protocol": protocol}, {}
    if protocol.startswith("SASL"):
        properties |= _sasl(given)
    elif given["username"]:
        raise InputError(
            f"external_username is set, but {protocol} has no login. "
            "Set external_security_protocol to SASL_SSL."
        )
    if given["ca_file"]:
        properties["ssl.truststore.type"] = "PEM"
        pem_files["ssl.truststore.location"] = _certificates(given, "ca_file")
    if given["certificate_file"] or given["key_file"]:
        properties["ssl.keystore.type"] = "PEM"
        pem_files["ssl.keystore.location"] = _private_key(given) + _certificates(given, "certificate_file")
    if pem_files and not protocol.endswith("SSL"):
        raise InputError(
            f"TLS files are given, but external_security_protocol is {protocol}. Use SSL or SASL_SSL."
        )
    properties |= {str(key): str(value) for key, value in given["properties"].items()}
    return Client(",".join(addresses), protocol, properties, pem_files)


def describe(way_in: Access, lab: Lab) -> Cluster:
    """The cluster, with its id and its number of brokers."""
    logs = lab.run_dir / "logs" if lab.run_dir else lab.state_dir / "logs"
    try:
        with Fleet(way_in.launches(logs)[:1]) as fleet:
            found = fleet.admin.describe_cluster()
    except CommandFailed as error:
        raise LabError(
            f"The cluster at {way_in.cluster.bootstrap} did not answer: {error}\n"
            "Check external_bootstrap, external_security_protocol and the credentials."
        ) from None
    return way_in.cluster.model_copy(update={"cluster_id": found.cluster_id, "brokers": len(found.nodes)})


def _one_of(given: Mapping[str, Any], name: str, choices: tuple[str, ...]) -> str:
    if (value := str(given[name]).strip().upper()) not in choices:
        raise InputError(f"external_{name} is {given[name]!r}. Use one of {', '.join(choices)}.")
    return value


def _sasl(given: Mapping[str, Any]) -> dict[str, str]:
    if "sasl.jaas.config" in given["properties"]:
        return {"sasl.mechanism": str(given["sasl_mechanism"]).upper()}
    mechanism = _one_of(given, "sasl_mechanism", tuple(_LOGIN_MODULES))
    if not given["username"] or not given["password"]:
        raise InputError(
            "SASL needs external_username, and a password in external_password "
            "or in the environment variable BROKERLAB_PASSWORD."
        )
    login = " ".join(f"{name}={_jaas_string(str(given[name]))}" for name in ("username", "password"))
    return {"sasl.mechanism": mechanism, "sasl.jaas.config": f"{_LOGIN_MODULES[mechanism]} required {login};"}


def _jaas_string(text: str) -> str:
    return (
        '"' + text.translate({ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n", ord("\r"): "\\r"}) + '"'
    )


def _read(given: Mapping[str, Any], name: str) -> bytes:
    if not given[name]:
        raise InputError("A client certificate needs both external_certificate_file and external_key_file.")
    try:
        return paths.typed(given[name]).read_bytes()
    except OSError as error:
        raise InputError(f"external_{name}: cannot read {error.filename}: {error.strerror}.") from None


def _certificates(given: Mapping[str, Any], name: str) -> str:
    try:
        found = x509.load_pem_x509_certificates(_read(given, name))
    except ValueError:
        raise InputError(f"external_{name}: {given[name]} holds no certificate. Give a PEM file.") from None
    return "".join(each.public_bytes(serialization.Encoding.PEM).decode() for each in found)


def _private_key(given: Mapping[str, Any]) -> str:
    try:
        key = serialization.load_pem_private_key(_read(given, "key_file"), password=None)
    except (ValueError, TypeError):
        raise InputError(
            f"external_key_file: {given['key_file']} must be a PEM key with no passphrase."
        ) from None
    # Kafka reads PKCS #8 alone.
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()
