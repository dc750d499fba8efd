"""The clusters that a candidate could be, by its published limits, and what a month of each costs."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from brokerlab import formatting as fmt
from brokerlab.choose.load import Load
from brokerlab.choose.model import Size
from brokerlab.cloud import cost, settings
from brokerlab.cloud.billing import HOURS_PER_MONTH, Pricer
from brokerlab.cloud.catalog import CLOUDS, SIZES
from brokerlab.cloud.layout import Machine, Network, lay_out
from brokerlab.cloud.limits.published import published
from brokerlab.cloud.quote import broker_disks
from brokerlab.cloud.settings import Settings
from brokerlab.errors import InputError
from brokerlab.lab import host_limits
from brokerlab.lab.cluster import Limits
from brokerlab.lab.stated_limits import StatedLimits

_GB = 2**30  # of a cloud's disk
_MOST_DISKS = 16
# A quorum on the brokers has three voters only from here on, and one voter cannot be lost.
_OWN_QUORUM = 3


@dataclass(frozen=True)
class Candidate:
    name: str
    inventory: str
    settings: Settings
    type_limits: Mapping[str, StatedLimits]
    reported: StatedLimits | None = None  # by the cloud's API

    def limits(self, broker: Machine) -> Limits:
        known = published(self.settings.provider, broker, broker.type, self.reported)
        return host_limits.of_type(known, broker.type, self.type_limits)


@dataclass(frozen=True)
class Sizing:
    sizes: list[Size]  # each with more brokers than the one before, and dearer
    why_no_fewer: str


class _Unfit(Exception):
    """Why a number of brokers cannot do."""


def fewest(candidate: Candidate, replicas: int) -> int:
    """That can take writes with one down."""
    return max(replicas, 2 if candidate.settings.controller_count else _OWN_QUORUM)


def of(candidate: Candidate, load: Load, most: int, local_disk_bytes: int | None = None) -> Sizing:
    sizes: list[Size] = []
    why = ""
    for brokers in range(fewest(candidate, load.replicas), most + 1):
        try:
            size = _size(candidate, load, brokers, local_disk_bytes)
        except _Unfit as unfit:
            why = why if sizes else f"With {brokers} brokers, {unfit}"
            continue
        # More brokers need less spare disk between them, which can save more than they cost.
        while sizes and sizes[-1].monthly_cost > size.monthly_cost:
            if not sizes[:-1]:
                why = "Fewer brokers would cost more, for the disk that each must keep free."
            sizes.pop()
        sizes.append(size)
    return Sizing(sizes, why)


def lab(candidate: Candidate, load: Load, brokers: int) -> Settings:
    """A lab needs the cluster's full disks only where their speed comes with their size."""
    try:
        full = _holding(candidate, brokers, load.disk_bytes(brokers, most=True))
    except _Unfit:
        full = _holding(candidate, brokers, load.disk_bytes(brokers))
    small = full.model_copy(update={"disk_size_gb": _least_gb(candidate.settings)})
    speeds = [CLOUDS[each.provider].disk_limits(_broker(lay_out(each))) for each in (full, small)]
    return small if speeds[0] == speeds[1] else full


def variables(chosen: Settings) -> dict[str, Any]:
    return {
        f"cloud_{key}": getattr(chosen, key) for key in ("broker_count", *settings.Candidate.model_fields)
    }


def missing_prices(candidate: Candidate, load: Load | None) -> list[str]:
    """For its lab and its cluster, with disks of any size that the load may need."""
    own = full = candidate.settings
    with suppress(_Unfit):
        full = _holding(candidate, _OWN_QUORUM, load.disk_bytes(2, most=True) if load else 0)
    missing = [key for each in (own, full) for key in cost.rates(each, lay_out(each)).missing]
    price, cloud = Pricer(own.prices), CLOUDS[own.provider]
    for disk in map(cloud.billed, _broker(lay_out(own)).disks):
        for gb in (each for each in disk.tiers.values() if each > disk.size_gb):
            price(*cloud.billed(replace(disk, size_gb=gb)).charges())
    return list(dict.fromkeys([*missing, *(f"cloud_prices.{key}" for key in price.missing)]))


def _size(candidate: Candidate, load: Load, brokers: int, local_disk_bytes: int | None) -> Size:
    needed = load.disk_bytes(brokers)
    if local_disk_bytes and needed > local_disk_bytes:
        raise _Unfit(
            f"each must hold {fmt.size(needed)}, and its local disks hold {fmt.size(local_disk_bytes)}."
        )
    chosen = _holding(candidate, brokers, needed)
    sites = lay_out(chosen)
    # Until the bytes are counted, the disks may turn out larger, and so faster.
    fastest = sites if load.is_measured else lay_out(lab(candidate, load, brokers))
    if why := next(_over_limits(candidate.limits(_broker(fastest)), load, brokers), None):
        raise _Unfit(why)
    rates = cost.rates(chosen, sites)
    if rates.machines_per_hour is None or rates.disks_per_hour is None or rates.cross_zone_per_gb is None:
        raise InputError(f"{candidate.name} lacks these prices: {', '.join(rates.missing)}. Add them.")
    crossing = load.cross_zone_bytes(rates.zones)
    unused = ("disk_type", "disk_count", "disk_size_gb", "disk_iops", "disk_throughput") * bool(
        chosen.local_disks
    )
    return Size(
        brokers=brokers,
        disks=broker_disks(_broker(sites)),
        variables={name: value for name, value in variables(chosen).items() if not name.endswith(unused)},
        machines_cost=rates.machines_per_hour * HOURS_PER_MONTH,
        disks_cost=rates.disks_per_hour * HOURS_PER_MONTH,
        cross_zone_cost=rates.cross_zone_per_gb * crossing / 1e9,
        cross_zone_bytes=crossing,
    )


def _over_limits(limits: Limits, load: Load, brokers: int) -> Iterator[str]:
    network, utilisation = limits.network_bytes_per_s, load.target.utilisation
    # As in analysis/allowances.py, a link without credits is limited only in what it sends.
    received = load.written_per_s if network and network.burst else 0
    for what, limit, total in (
        ("disks", limits.disk_bytes_per_s, load.written_per_s),
        ("network", network, max(load.sent_per_s, received)),
    ):
        each = total / (brokers - 1)
        if limit and limit.sustained and each > limit.sustained * utilisation:
            yield (
                f"a survivor's share of the load puts at least {fmt.number(each / 1e6)} MB/s on its {what}, "
                f"which is over {fmt.percent(utilisation)} of the sustained "
                f"{fmt.number(limit.sustained / 1e6)} MB/s ({limit.source})."
            )


def _holding(candidate: Candidate, brokers: int, disk_bytes: float) -> Settings:
    """The candidate's disks grow to hold that much. More are added only if the cloud has none so large."""
    own = candidate.settings.model_copy(update={"broker_count": brokers})
    if own.local_disks:
        return own
    for count in range(own.disk_count, _MOST_DISKS + 1):
        size = max(_least_gb(own), math.ceil(disk_bytes / count / _GB))
        grown = own.model_copy(update={"disk_count": count, "disk_size_gb": size})
        try:
            lay_out(grown.model_copy(update={"broker_count": 1}))
        except InputError:
            continue
        return grown
    raise _Unfit(f"each must hold {fmt.size(disk_bytes)}, which is more than it can have of these disks.")


def _least_gb(own: Settings) -> int:
    return own.disk_size_gb or SIZES[own.size].disk_gb


def _broker(sites: Mapping[str, Network]) -> Machine:
    return sites["cluster"].machines["broker-1"]
