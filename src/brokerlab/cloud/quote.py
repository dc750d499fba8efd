"""What the user reads before anything is created."""

from collections import Counter

from brokerlab.cloud import deadline
from brokerlab.cloud.catalog import CLOUDS
from brokerlab.cloud.cost import Cost
from brokerlab.cloud.layout import Machine, Network, known_type
from brokerlab.cloud.prices import Prices
from brokerlab.cloud.request import Request
from brokerlab.inputs.units import show_size, show_time
from brokerlab.suite.estimate import ASSUMED_BYTES_PER_S


def quote(request: Request, prices: Prices, cost: Cost, span: str) -> str:
    """The machines, the time and the cost. `span` says what the time covers."""
    lines = [line for site in request.sites.values() for line in _site(site)]
    lines += [
        f"Time: about {show_time(cost.hours * 3600)}, {span}",
        f"Deadline: {_deadline(request)}",
        f"Machines and disks: {_money(cost.machines, prices)}"
        + (f", at {_money(cost.per_hour, prices)} an hour" if cost.per_hour is not None else ""),
    ]
    if cost.cross_zone_bytes or cost.internet_bytes:
        sizes = {"between zones": cost.cross_zone_bytes, "over the internet": cost.internet_bytes}
        amounts = " and ".join(f"{show_size(size)} {where}" for where, size in sizes.items() if size)
        lines.append(f"Data transfer: {_money(cost.transfer, prices)}, for about {amounts}")
        lines.append(f"  At `rate: max` this takes each broker to carry {show_size(ASSUMED_BYTES_PER_S)}/s.")
    if cost.total is not None:
        lines.append(
            f"Cost: about {_money(cost.total, prices)}, at the prices of {prices.date} ({prices.source})"
        )
    elif prices.date:
        lines.append(f"Cost: unknown. These prices are missing: {', '.join(prices.missing)}")
    else:
        lines.append("Cost: unknown. Set cloud_prices, which `brokerlab prices -i INVENTORY` prints.")
    return "\n".join([*lines, *(f"  {said}" for said in prices.left_out)])


def set_up(request: Request) -> dict[str, str]:
    """What sets this lab apart in a comparison, beyond the hardware that its hosts report."""
    away = request.sites.get("load")
    return {
        "cloud_disks": broker_disks(request.sites["cluster"].machines["broker-1"]),
        "cloud_load": f"from {CLOUDS[away.cloud].title} {away.region}" if away else "beside the cluster",
    }


def _deadline(request: Request) -> str:
    if request.has_deadline is False:
        return "none. The lab bills until you destroy it"
    return deadline.show(request.deadline) + ("" if request.has_deadline else ", if the module keeps one")


def _site(site: Network) -> list[str]:
    kinds = Counter(_machine(name, machine, site) for name, machine in site.machines.items())
    return [
        f"{CLOUDS[site.cloud].title} {site.region}:",
        *(f"  {count} x {kind}" for kind, count in kinds.items()),
    ]


def _machine(name: str, machine: Machine, site: Network) -> str:
    parts = [f"{name.rpartition('-')[0]}: {machine.type}"]
    if machine.spot:
        parts.append("spot")
    if "kafka_broker" in machine.groups:
        parts.append(broker_disks(machine))
    if known_type(site.cloud, machine.type).burstable:
        parts.append("BURSTABLE: its speed depends on CPU credits, and figures from it will not repeat")
    return ", ".join(parts)


def broker_disks(broker: Machine) -> str:
    if broker.local_disks:
        return f"{broker.local_disks} x local NVMe"
    if not broker.disks:
        return f"logs on its {broker.boot_disk.size_gb} GB {broker.boot_disk.type} boot disk"
    disk = broker.disks[0]
    speeds = [
        f", {value} {unit}" for value, unit in ((disk.iops, "IOPS"), (disk.throughput, "MB/s")) if value
    ]
    return f"{len(broker.disks)} x {disk.size_gb} GB {disk.type}{''.join(speeds)}"


def _money(amount: float | None, prices: Prices) -> str:
    return "unknown" if amount is None else f"{amount:.2f} {prices.currency}"
