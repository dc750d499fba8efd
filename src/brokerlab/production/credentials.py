"""A client's settings, taken from the way in which a broker talks to its peers."""

import re
from collections.abc import Mapping

from brokerlab.errors import InputError

_CLIENT_SIDE = re.compile(
    r"ssl\.(?!client\.auth|principal).*|config\.providers.*|security\.providers"
    r"|sasl\.(jaas\.config|kerberos\.(?!principal).*|login\..*|client\..*|oauthbearer\.token\..*)"
)


def listener_of(settings: Mapping[str, str]) -> str:
    name = settings.get("inter.broker.listener.name") or settings.get("security.inter.broker.protocol")
    return (name or "PLAINTEXT").upper()


def protocol_of(settings: Mapping[str, str]) -> str:
    pairs = [pair.strip().upper() for pair in settings.get("listener.security.protocol.map", "").split(",")]
    listener = listener_of(settings)
    return dict(pair.partition(":")[::2] for pair in pairs).get(listener, listener)


def address_of(settings: Mapping[str, str], host: str) -> str:
    """The inter-broker listener's address. `host` stands in for one that is left empty."""
    if address := _addresses(settings, host).get(listener_of(settings)):
        return address
    raise InputError(f"{host}: no listener is named {listener_of(settings)}. Set production_bootstrap.")


def address_for(settings: Mapping[str, str], host: str, bootstrap: str) -> str:
    """The address of the listener that has a port of `bootstrap`, or else the inter-broker one."""
    ports = {each.strip().rpartition(":")[2] for each in bootstrap.split(",")}
    same = [each for each in _addresses(settings, host).values() if each.rpartition(":")[2] in ports]
    return same[0] if same else address_of(settings, host)


def of_controller(settings: Mapping[str, str]) -> dict[str, str]:
    """A KRaft node's settings, as they would be if its peers reached it on its controller's listener."""
    name = settings.get("controller.listener.names", "").split(",")[0].strip()
    voters = (each.strip().partition("@") for each in settings.get("controller.quorum.voters", "").split(","))
    as_voter = [f"{name}://{address}" for voter, _, address in voters if voter == settings.get("node.id")]
    bound = settings.get("listeners", "").replace("://0.0.0.0:", "://:")
    return {
        "listener.security.protocol.map": f"{name}:PLAINTEXT",
        **settings,
        "inter.broker.listener.name": name,
        "sasl.mechanism.inter.broker.protocol": settings.get("sasl.mechanism.controller.protocol", "GSSAPI"),
        "advertised.listeners": ",".join([*as_voter, settings.get("advertised.listeners", ""), bound]),
    }


def _addresses(settings: Mapping[str, str], host: str) -> dict[str, str]:
    listeners = settings.get("advertised.listeners") or settings.get("listeners") or "PLAINTEXT://:9092"
    found: dict[str, str] = {}
    for listener in listeners.split(","):
        name, _, address = listener.strip().partition("://")
        if address:
            found.setdefault(name.upper(), f"{host}{address}" if address.startswith(":") else address)
    return found


def client_settings(settings: Mapping[str, str], jaas_text: str | None) -> dict[str, str]:
    """They hold the broker's own secrets, and must stay on its host."""
    listener, protocol = listener_of(settings), protocol_of(settings)
    mechanism = settings.get("sasl.mechanism.inter.broker.protocol", "GSSAPI")
    own = f"listener.name.{listener.lower()}."
    client = {}
    for prefix in ("", own, f"{own}{mechanism.lower()}."):
        for key, value in settings.items():
            if key.startswith(prefix) and _CLIENT_SIDE.fullmatch(key.removeprefix(prefix)):
                client[key.removeprefix(prefix)] = value
    if protocol.startswith("SASL"):
        client["sasl.mechanism"] = mechanism
        if "sasl.jaas.config" not in client:
            client["sasl.jaas.config"] = _login(jaas_text or "", listener)
    return client | {"security.protocol": protocol}


def _login(jaas_text: str, listener: str) -> str:
    """The first login module in the broker's section of a JAAS file."""
    quoted = r'"(?:\\.|[^"\\])*"'
    text = re.sub(rf"({quoted})|//[^\n]*|/\*.*?\*/", lambda match: match[1] or "", jaas_text, flags=re.DOTALL)
    for section in (f"{listener.lower()}.KafkaServer", "KafkaServer"):
        if found := re.search(rf'(?<![\w.]){re.escape(section)}\s*\{{\s*((?:{quoted}|[^";])*;)', text):
            return found[1]
    raise InputError(
        "The broker's SASL login is neither in its properties nor in a JAAS file. "
        "Set production_client_properties to a client's properties file."
    )
