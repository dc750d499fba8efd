"""Making and checking X.509 certificates, as PEM text that Kafka and librdkafka both read."""

import datetime
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey
_USES = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
_AUTHORITY_DAYS = 3650


@dataclass(frozen=True)
class Identity:
    """A key, its certificate, and any intermediate certificates."""

    key: Key
    chain: Sequence[x509.Certificate]

    def pem(self) -> str:
        key = self.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        return key.decode() + to_pem(self.chain)


def to_pem(chain: Sequence[x509.Certificate]) -> str:
    return "".join(each.public_bytes(serialization.Encoding.PEM).decode() for each in chain)


def from_pem(text: str) -> list[x509.Certificate]:
    return x509.load_pem_x509_certificates(text.encode())


def new_authority(lab: str) -> Identity:
    key, name = ec.generate_private_key(ec.SECP256R1()), _subject(f"brokerlab CA {lab}")
    usage = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    builder = (
        _builder(name, name, key, _AUTHORITY_DAYS)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(usage, critical=True)
    )
    return Identity(key, [builder.sign(key, hashes.SHA256())])


def issue(authority: Identity, host: str, addresses: Sequence[str], days: int) -> Identity:
    """A host's identity as a server and as a client, which a broker is to its peers."""
    key, issuer = ec.generate_private_key(ec.SECP256R1()), authority.chain[0]
    builder = (
        _builder(_subject(host), issuer.subject, key, days)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage(_USES), critical=False)
        .add_extension(x509.SubjectAlternativeName(map(_alternative_name, addresses)), critical=False)
    )
    # Copied, not computed: a user's CA may derive its identifier in another way.
    for extension in issuer.extensions:
        if isinstance(extension.value, x509.SubjectKeyIdentifier):
            identifier = x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(extension.value)
            builder = builder.add_extension(identifier, critical=False)
    return Identity(key, [builder.sign(authority.key, hashes.SHA256())])


def fault(
    chain: Sequence[x509.Certificate],
    trusted: Sequence[x509.Certificate],
    addresses: Sequence[str],
    days: int,
) -> str | None:
    """Why a host that serves at `addresses` could not use this certificate for `days` more, if anything."""
    leaf, now = chain[0], datetime.datetime.now(datetime.UTC)
    if not any(_signed(each, authority) for each in chain for authority in trusted):
        return "is not signed by the CA"
    if not leaf.not_valid_before_utc <= now <= leaf.not_valid_after_utc - datetime.timedelta(days):
        return f"is valid only from {leaf.not_valid_before_utc:%F} to {leaf.not_valid_after_utc:%F}"
    extensions = {type(each.value): each.value for each in leaf.extensions}
    names = list(extensions.get(x509.SubjectAlternativeName, []))
    for address in addresses:
        wildcard = x509.DNSName(f"*.{address.lower().partition('.')[2]}")
        if _alternative_name(address) not in names and wildcard not in names:
            return f"does not name {address}"
    needed = _USES if addresses else [ExtendedKeyUsageOID.CLIENT_AUTH]
    if not set(needed) <= set(extensions.get(x509.ExtendedKeyUsage, _USES)):
        return f"is not for {'both server and client' if addresses else 'client'} authentication"
    return None


def _signed(certificate: x509.Certificate, authority: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(authority)
    except (ValueError, TypeError, InvalidSignature):
        return False
    return True


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name.encode()[:64].decode(errors="ignore"))])


def _alternative_name(address: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(address))
    except ValueError:
        return x509.DNSName(address.lower())


def _builder(subject: x509.Name, issuer: x509.Name, key: Key, days: int) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.UTC)
    return (
        x509.CertificateBuilder(
            issuer_name=issuer,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
        )
        .not_valid_before(now - datetime.timedelta(days=1))
        .not_valid_after(now + datetime.timedelta(days))
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )
