"""Cutting a host's Kafka and ZooKeeper off from other machines."""

from __future__ import annotations

from collections.abc import Collection

from ..cluster_host import HostError, run

TABLE = "inet brokerlab_drill"


def rules(own_ports: Collection[int], all_ports: Collection[int], uid: int) -> str:
    """They name only the nodes' listeners, and what the nodes' user sends to others', so SSH never matches.

    Loopback is spared: a machine with its cable pulled still reaches itself.
    """
    own, every = (", ".join(map(str, sorted(set(ports)))) for ports in (own_ports, all_ports))
    return "; ".join(
        [
            f"add table {TABLE}",
            f"add chain {TABLE} input {{ type filter hook input priority -10; }}",
            f"add chain {TABLE} output {{ type filter hook output priority -10; }}",
            f'add rule {TABLE} input iifname != "lo" tcp dport {{ {own} }} drop',
            f'add rule {TABLE} output oifname != "lo" tcp sport {{ {own} }} drop',
            f'add rule {TABLE} output oifname != "lo" meta skuid {uid} tcp dport {{ {every} }} drop',
        ]
    )


def obstacle() -> str | None:
    """Why this host's firewall cannot be changed. A missing nftables is none, as the role installs it."""
    try:
        run(["nft", "list tables"])
    except FileNotFoundError:
        return None
    except (HostError, OSError) as error:
        return " ".join(str(error).split())
    return None


def cut(own_ports: Collection[int], all_ports: Collection[int], uid: int) -> None:
    run(["nft", rules(own_ports, all_ports, uid)])


def reconnect() -> None:
    # Added first, so that it is no error if the table has gone already.
    run(["nft", f"add table {TABLE}; delete table {TABLE}"])
