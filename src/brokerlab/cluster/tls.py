"""Deciding whose CA a cluster trusts, and which hosts need a certificate."""

from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from brokerlab import paths
from brokerlab.cluster import certificates
from brokerlab.cluster.certificates import Identity, Key
from brokerlab.cluster.inspection import Inspection
from brokerlab.cluster.placement import Hosts, shared_variables
from brokerlab.cluster.topology import HostPlacement, Topology
from brokerlab.errors import InputError
from brokerlab.files import write_atomically

_RENEW_DAYS = 30


@dataclass(frozen=True)
class Trust:
    """The certificates that hosts trust, and the authority that signs for them if its key is here."""

    trusted: list[x509.Certificate]
    authority: Identity | None
    lab_file: Path

    @classmethod
    def find(cls, lab: str, state_dir: Path, hosts: Hosts, save: bool) -> "Trust":
        """The user's CA, else the one that the hosts have, else the lab's own, made if need be."""
        variables, lab_file = shared_variables(hosts), state_dir / "tls" / "authority.pem"
        if variables.tls_ca_file:
            trusted = _certificates("tls_ca_file", variables.tls_ca_file)
            if not variables.tls_ca_key_file:
                return cls(trusted, None, lab_file)
            return cls(trusted, _identity("tls_ca_key_file", variables.tls_ca_key_file, trusted), lab_file)
        if variables.tls_ca_key_file or any(host.variables.tls_cert_file for host in hosts.values()):
            raise InputError("tls_ca_key_file and tls_cert_file need tls_ca_file, the CA's certificate.")
        own = None
        if lab_file.exists():
            own = _identity("The lab's CA", str(lab_file), _certificates("The lab's CA", str(lab_file)))
        if installed := next((host.ca for host in hosts.values() if host.ca), None):
            trusted = certificates.from_pem(installed)
            return cls(trusted, own if own and own.chain[0] in trusted else None, lab_file)
        if own is None:
            own = certificates.new_authority(lab)
            if save:
                write_atomically(lab_file, own.pem(), 0o600)
        return cls(list(own.chain), own, lab_file)

    def uncertified(self, hosts: Hosts, topology: Topology) -> list[str]:
        """The hosts to give a certificate, once it is sure that each can have one."""
        for name, host in hosts.items():
            if host.running and host.ca and not set(certificates.from_pem(host.ca)) <= set(self.trusted):
                raise InputError(
                    f"{name} is running with a CA that is not in tls_ca_file, and a rolling restart would "
                    "split the cluster. Keep the old CA's certificate in that file too, or destroy first."
                )
        names = [name for name, host in hosts.items() if not self._keeps_its_own(host, topology.sites[name])]
        for name in names:
            self.identity(name, hosts[name], topology.sites[name])
        return names

    def identity(self, name: str, host: Inspection, site: HostPlacement) -> Identity:
        """The user's certificate for this host, or a new one."""
        variables = host.variables
        if variables.tls_cert_file:
            chain = _certificates("tls_cert_file", variables.tls_cert_file)
            if fault := certificates.fault(chain, self.trusted, _served(site), days=0):
                raise InputError(f"{name}: tls_cert_file {variables.tls_cert_file} {fault}.")
            return _identity(
                "tls_key_file", variables.tls_key_file or variables.tls_cert_file, chain[:1], chain[1:]
            )
        if self.authority is None:
            raise InputError(
                f"{name} needs a certificate, and the CA's key is not here. Set tls_cert_file and "
                "tls_key_file for it, or tls_ca_key_file. If the lab made the CA on another machine, "
                f"copy it to {self.lab_file}."
            )
        return certificates.issue(
            self.authority, name, _served(site) or [site.address], variables.tls_valid_days
        )

    def _keeps_its_own(self, host: Inspection, site: HostPlacement) -> bool:
        if not host.certificate or not host.record or host.record.client_user != host.user:
            return False
        chain = certificates.from_pem(host.certificate)
        if host.variables.tls_cert_file:
            return chain == _certificates("tls_cert_file", host.variables.tls_cert_file)
        return not certificates.fault(
            chain, self.trusted, _served(site), _RENEW_DAYS if self.authority else 0
        )


def _served(site: HostPlacement) -> list[str]:
    addresses = [site.address, site.public_address] if "kafka" in site.services else []
    return list(dict.fromkeys(filter(None, addresses)))


def _read(variable: str, file: str) -> bytes:
    try:
        return paths.typed(file).read_bytes()
    except OSError as error:
        raise InputError(f"{variable}: cannot read {paths.typed(file)}: {error.strerror}.") from None


def _certificates(variable: str, file: str) -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(_read(variable, file))
    except ValueError:
        raise InputError(f"{variable}: {file} holds no certificate in PEM format.") from None


def _identity(
    variable: str, file: str, candidates: list[x509.Certificate], rest: list[x509.Certificate] | None = None
) -> Identity:
    """The key in `file`, with whichever of `candidates` is its certificate."""
    try:
        key = load_pem_private_key(_read(variable, file), password=None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, Key):
        raise InputError(
            f"{variable}: {file} must hold an RSA or EC private key in PEM format, with no password."
        )
    for candidate in candidates:
        if candidate.public_key() == key.public_key():
            return Identity(key, [candidate, *(rest or [])])
    raise InputError(f"{variable}: the key in {file} does not belong to its certificate.")
