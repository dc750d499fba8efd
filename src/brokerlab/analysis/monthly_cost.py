"""What the cluster that was sized costs for a month. A part with no price is left out, and named."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brokerlab import formatting as fmt
from brokerlab.analysis import cost
from brokerlab.analysis.demand import Demand, Stream
from brokerlab.analysis.scenarios import Failure, Scenario, count_zones
from brokerlab.analysis.unit_prices import UnitPrices
from brokerlab.cloud.billing import HOURS_PER_MONTH, Pricer, times
from brokerlab.lab.cluster import Cluster
from brokerlab.suite.model import Point

PARTS = {
    "brokers": "brokers",
    "controllers": "controllers",
    "disks": "disks",
    "cross_zone": "cross-zone traffic",
}


@dataclass(frozen=True)
class Bill:
    """With a scenario's `brokers_needed`, and with its `brokers_needed_low`."""

    name: Failure
    brokers: float | None
    disks: float | None
    total: float | None  # of the parts that have a price; None if the brokers have none
    brokers_with_fewest: float | None
    disks_with_fewest: float | None
    total_with_fewest: float | None


@dataclass(frozen=True)
class MonthlyCost:
    currency: str | None  # None if there are no prices at all
    date: str | None
    source: str | None
    controllers: float | None
    cross_zone: float | None
    cross_zone_bytes: float
    scenarios: list[Bill]
    unpriced: dict[str, list[str]]  # for each of PARTS that the totals lack, the keys that would price it
    left_out: list[str]  # sentences on what no price would add


def of(demand: Demand, scenarios: Sequence[Scenario], cluster: Cluster, prices: UnitPrices) -> MonthlyCost:
    zones = count_zones(cluster)
    traffic = sum(_crossing(each, zones) for each in demand.streams) if zones > 1 else 0.0
    cross_zone = times(prices.cross_zone_byte, traffic) if traffic else 0.0

    disk_price = Pricer(prices.price_list)

    def parts(count: int | None, size: float | None) -> tuple[float | None, float | None, float | None]:
        if count is None or size is None:
            return None, None, None
        brokers = times(prices.broker, count)
        disks = times(disk_price(*prices.disks.charges(size)), count)
        total = sum(filter(None, [brokers, disks, prices.controllers, cross_zone]), 0.0)
        return brokers, disks, None if brokers is None else total

    bills = [
        Bill(
            each.name,
            *parts(each.brokers_needed, each.disk_bytes_per_broker),
            *parts(each.brokers_needed_low, each.disk_bytes_per_broker_with_fewest),
        )
        for each in scenarios
    ]
    if not any(each.brokers_needed and each.disk_bytes_per_broker for each in scenarios):
        disk_price(*prices.disks.charges(1))
    missing = prices.missing | {"disks": list(disk_price.missing)}
    known = (prices.broker, prices.controllers, None if disk_price.missing else 0, cross_zone)
    return MonthlyCost(
        currency=prices.currency,
        date=prices.date,
        source=prices.source,
        controllers=prices.controllers,
        cross_zone=cross_zone,
        cross_zone_bytes=traffic,
        scenarios=bills,
        unpriced={
            part: missing.get(part, []) for part, each in zip(PARTS, known, strict=True) if each is None
        },
        left_out=list(_left_out(cluster, zones, prices)),
    )


def crossing_bytes(point: Point, zones: int, groups: int, sent: float, kept: float) -> float:
    """For one record. Producers send what they compressed; followers and consumers fetch what is kept."""
    producers = (zones - 1) / zones
    return producers * sent + (cost.crossings(point, zones, groups) - producers) * kept


def _crossing(stream: Stream, zones: int) -> float:
    """Bytes a month."""
    each = crossing_bytes(stream.point, zones, stream.groups, stream.log.sent.high, stream.log.kept.high)
    return each * stream.mean * HOURS_PER_MONTH * 3600


def _left_out(cluster: Cluster, zones: int, prices: UnitPrices) -> Iterator[str]:
    never = ["clients' machines", "boot disks", "replays' reads", "internet traffic", "taxes", "discounts"]
    yield f"The cost leaves out {fmt.listed(never, len(never))}."
    if zones < 2:
        yield "The brokers were not spread over zones, so no cross-zone traffic is counted."
    if not cluster.group("kafka_controller") and not cluster.group("zookeeper"):
        yield "The run does not show the controllers, so none is counted."
    yield from prices.disks.notes()
