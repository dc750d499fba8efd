"""Whether a retention can be shortened now. Its proposal rests on an estimate, so Kafka is asked."""

from collections.abc import Mapping

from brokerlab.formatting import count
from brokerlab.kafka.admin import Admin, Setting
from brokerlab.rebalance import plan_text
from brokerlab.rebalance.plan import ShorterRetention

TIERED = "remote.storage.enable"


def is_tiered(settings: Mapping[str, Setting]) -> bool:
    return TIERED in settings and (settings[TIERED].value or "").strip().lower() == "true"


def objections(less: ShorterRetention, admin: Admin) -> list[str]:
    settings = admin.some_configs("TOPIC", [less.topic], ["retention.ms", TIERED]).get(less.topic)
    if settings is None:
        return [f"{less.topic} no longer exists."]
    now = int(settings["retention.ms"].value or -1)
    if now == less.to_ms:
        return []
    if is_tiered(settings):
        return [
            f"{less.topic} is tiered ({TIERED}): a shorter retention.ms would delete its archive in remote "
            "storage. Take it out of rebalance_shorten_retention. To free local disks, lower its "
            "local.retention.ms."
        ]
    if now != less.from_ms:
        return [f"{less.topic} has retention.ms={now}, and the plan has {less.from_ms}."]
    return [
        f"{less.topic}: the group {group} has yet to read {count(records, 'record')} older than "
        f"{plan_text.retention(less.to_ms)}. "
        "Let it catch up, delete it if it is unused, or keep the retention."
        for group, records in admin.unread_older_than(less.topic, less.to_ms).items()
    ]
