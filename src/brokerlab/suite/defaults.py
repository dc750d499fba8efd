"""Defaults that depend on a point's other settings, or on the cluster. The rest are in model.py."""

from collections.abc import Collection, Mapping
from typing import Any

from brokerlab.suite.model import Point
from brokerlab.suite.shape import Shape

_BACKLOG = 1 << 30
_PLAIN = Point()


def with_defaults(chosen: Mapping[str, Any], varied: Collection[str], shape: Shape) -> dict[str, Any]:
    """`chosen`, with what it implies."""
    fields = dict(chosen)
    mode = fields.setdefault("mode", "end_to_end" if fields.get("consumers") else _PLAIN.mode)
    fields.setdefault("replication_factor", min(_PLAIN.replication_factor, shape.brokers))
    if "records" in fields:
        fields["duration"] = None
    if mode == "produce" and "mode" in varied:
        # These were set for the sweep's other modes.
        for key in ("consumers", "consumer_groups", "backlog", "cache"):
            fields.pop(key, None)
    if mode != "produce" and ("consumers" not in fields or ("mode" in varied and not fields["consumers"])):
        fields["consumers"] = 1
    if mode == "consume":
        size = fields.get("record_size", _PLAIN.record_size)
        fields.setdefault("backlog", fields["records"] * size if "records" in fields else _BACKLOG)
    if "producer.acks" in varied and fields.get("driver", "java") in ("java", "stock"):
        # The client would turn idempotence on for acks=all alone, and the sweep would vary two things.
        fields["producer"] = {"enable.idempotence": "false"} | fields.get("producer", {})
    return fields
