"""Which changes of settings need the user's word. The table that a rollout uses decides."""

from brokerlab.kafka_keys import risk
from brokerlab.rebalance.plan import ShorterRetention


def why_needed(less: ShorterRetention) -> str:
    """Such as "can lose data: ...". Empty if the change is safe."""
    change = ("topic", "retention.ms", str(less.from_ms), str(less.to_ms))
    found = risk.of_change(*change)
    return "" if found is risk.Risk.SAFE else f"{found}: {risk.reason(*change)}"
