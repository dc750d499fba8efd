"""Harm that clients suffer while the brokers look well: errors, refused connections and stopped groups."""

import math
from collections.abc import Collection, Iterable

from brokerlab import formatting as fmt
from brokerlab.kafka.safety import listed
from brokerlab.rollout.model import GroupReading
from brokerlab.rollout.signals import Readings

# The requests of producers and consumers. An operator's mistake with an admin tool says nothing of a profile.
_REQUESTS = frozenset(
    """Produce Fetch ListOffsets Metadata FindCoordinator JoinGroup SyncGroup Heartbeat OffsetCommit
    OffsetFetch ConsumerGroupHeartbeat ShareGroupHeartbeat StreamsGroupHeartbeat ShareFetch ShareAcknowledge
    InitProducerId AddPartitionsToTxn AddOffsetsToTxn TxnOffsetCommit EndTxn SaslHandshake
    SaslAuthenticate""".split()  # noqa: SIM905
)
# A client gives up on these. It retries the others, or mends them by itself, as after every restart.
FINAL_ERRORS = frozenset(
    """MESSAGE_TOO_LARGE RECORD_LIST_TOO_LARGE INVALID_RECORD INVALID_TIMESTAMP INVALID_REQUIRED_ACKS
    INVALID_TOPIC_EXCEPTION INVALID_REQUEST INVALID_FETCH_SIZE POLICY_VIOLATION UNSUPPORTED_VERSION
    UNSUPPORTED_COMPRESSION_TYPE UNSUPPORTED_FOR_MESSAGE_FORMAT INVALID_SESSION_TIMEOUT GROUP_MAX_SIZE_REACHED
    INVALID_GROUP_ID INCONSISTENT_GROUP_PROTOCOL UNSUPPORTED_ASSIGNOR OFFSET_METADATA_TOO_LARGE
    INVALID_COMMIT_OFFSET_SIZE INVALID_TRANSACTION_TIMEOUT TOPIC_AUTHORIZATION_FAILED
    GROUP_AUTHORIZATION_FAILED CLUSTER_AUTHORIZATION_FAILED TRANSACTIONAL_ID_AUTHORIZATION_FAILED
    SASL_AUTHENTICATION_FAILED UNSUPPORTED_SASL_MECHANISM""".split()  # noqa: SIM905
)
_SPARE_ERRORS = 5
_SPARE_GROUPS = 0.02  # of those watched: among many, some end by themselves
_FALLING_BEHIND = 0.25  # of what is written
_COMMIT_SECONDS = 15  # of writes: a lag that has grown less may only be waiting for a commit


def refused_connections(before: Readings, after: Readings, changed: Collection[str]) -> list[str]:
    return [
        f"{node}: a new client can no longer connect to it, though open connections may live on."
        for node in _in_both(before, after, changed)
        if before[node].connects and after[node].connects is False
    ]


def new_errors(before: Readings, after: Readings, changed: Collection[str]) -> list[str]:
    """Final errors that only changed brokers have ever given. One is enough: its client may have died."""
    others = [each for node, each in after.items() if node not in changed]
    known = {name for each in (*before.values(), *others) for name in each.error_totals or ()}
    return [
        f"{node}: it has answered {_described(count, name)}, which clients do not retry. "
        "No broker had done so before."
        for node in _in_both(before, after, changed)
        if before[node].error_totals is not None
        for name, count in (after[node].error_totals or {}).items()
        if count and name not in known and _is_final(name)
    ]


def more_errors(before: Readings, after: Readings, changed: Collection[str], tolerance: float) -> list[str]:
    """Final errors that the cluster has known, and that a changed broker now gives far more often."""
    found = []
    for node in _in_both(before, after, changed):
        for name, count in (after[node].errors or {}).items():
            if not _is_final(name) or not any(name in (each.error_totals or ()) for each in before.values()):
                continue
            # A client that is at fault may have moved here from any other broker.
            usual = after[node].seconds * sum(
                (each.errors or {}).get(name, 0) / each.seconds for each in before.values()
            )
            if count > tolerance * (usual + 3 * math.sqrt(usual) + _SPARE_ERRORS):
                found.append(
                    f"{node}: it answered {_described(count, name)}, which clients do not retry. "
                    f"The whole cluster had {usual:.0f} in as long before."
                )
    return found


def emptied_groups(
    before: Readings, after: Readings, newest: Collection[str], tolerance: float, throughout: bool
) -> list[str]:
    """Groups that had members all through the baseline, and end with none, or `throughout` have had none."""
    now = _groups(after.keys(), after)
    for nodes in _scopes(before, newest):
        old = _groups(nodes, before)
        watched = [name for name, group in old.items() if all(group.members)]
        gone = [
            name
            for name in watched
            if name not in now or not (any(now[name].members) if throughout else now[name].members[-1])
        ]
        usual = sum(not group.members[-1] for group in old.values())
        if len(gone) > tolerance * usual + _SPARE_GROUPS * len(watched):
            return [f"These consumer groups have lost all their members, or cannot be read: {listed(gone)}."]
    return []


def lagging_groups(before: Readings, after: Readings, newest: Collection[str]) -> list[str]:
    """Groups that kept up in the baseline, and now leave much of what is written unread."""
    now, seconds = _groups(after.keys(), after), max((each.seconds for each in after.values()), default=0)
    for nodes in _scopes(before, newest):
        watched = {
            name: group
            for name, group in _groups(nodes, before).items()
            if group.read and _unread_share(group) < _FALLING_BEHIND and name in now
        }
        behind = [
            f"{name} (read {now[name].read:,} of {now[name].written:,} records)"
            for name, group in watched.items()
            if _unread_share(now[name]) > _FALLING_BEHIND + max(_unread_share(group), 0)
            and _unread_share(now[name]) * seconds > _COMMIT_SECONDS
        ]
        if len(behind) > _SPARE_GROUPS * len(watched):
            return [f"These consumer groups kept up before, and now fall behind: {listed(behind)}."]
    return []


def _scopes(before: Readings, newest: Collection[str]) -> list[Collection[str]]:
    """All the groups, and then those that the wave's brokers coordinate, which may be few among them."""
    return [before.keys(), newest]


def _groups(nodes: Iterable[str], readings: Readings) -> dict[str, GroupReading]:
    own = (readings[node].groups or {} for node in nodes if node in readings)
    return {name: group for groups in own for name, group in groups.items()}


def _unread_share(group: GroupReading) -> float:
    return 1 - group.read / group.written if group.written > 0 else 0


def _in_both(before: Readings, after: Readings, nodes: Collection[str]) -> list[str]:
    return [node for node in before if node in nodes and node in after]


def _is_final(name: str) -> bool:
    request, _, code = name.partition(" ")
    return request in _REQUESTS and code in FINAL_ERRORS


def _described(count: int, name: str) -> str:
    request, _, code = name.partition(" ")
    return f"{fmt.count(count, f'{request} request')} with {code}"
