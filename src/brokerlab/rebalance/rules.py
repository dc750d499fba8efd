"""Whether a plan, which may be old or edited, suits the cluster as it is. Each objection is a sentence."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from brokerlab.inputs.units import show_size
from brokerlab.kafka.admin import Name
from brokerlab.rebalance import space
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan import Plan, Step, bytes_to_copy, predict
from brokerlab.rebalance.plan_text import rate
from brokerlab.rebalance.snapshot import Place, Snapshot


def is_done(step: Step, snapshot: Snapshot) -> bool:
    now = snapshot.by_key.get(step.key)
    if now is None or now.places != step.after:
        return False
    return not step.elect or now.leader == step.after[0].broker


def objections(plan: Plan, snapshot: Snapshot, options: Options, begun: Collection[Name] = ()) -> list[str]:
    """`plan` holds only the proposals to be applied. Steps in `begun` may have been left half done."""
    if plan.cluster_id != snapshot.cluster_id:
        return [f"The plan is for the cluster {plan.cluster_id}, and this is {snapshot.cluster_id}."]
    every = [*plan.steps, *(step for more in plan.more_partitions for step in more.steps)]
    steps = [step for step in every if not is_done(step, snapshot)]
    found = list(_of_proposals(plan, snapshot))
    for step in steps:
        found += _of_step(step, snapshot, options, step.key in begun)
    return found or list(_of_the_whole(steps, snapshot, options))


def _of_step(step: Step, snapshot: Snapshot, options: Options, begun: bool) -> Iterator[str]:
    now = snapshot.by_key.get(step.key)
    if options.excludes(step.topic):
        yield f"{step.name}: its topic is in rebalance_exclude."
    if now is None and step.before:
        yield f"{step.name} no longer exists."
    elif now and now.places != step.before:
        brokers = {place.broker for place in now.places}
        if not (begun and brokers in (set(step.old_brokers), set(step.new_brokers))):
            yield f"{step.name} is on {_places(now.places)}, and the plan has it on {_places(step.before)}."
    if missing := [place for place in step.after if place not in snapshot.mount_of]:
        yield f"{step.name}: the cluster has no working log directory {_places(missing)}."
        return
    if closed := [place for place in step.copies if snapshot.mounts[snapshot.mount_of[place]].cordoned]:
        yield f"{step.name}: {_places(closed)} is cordoned."
    like = step.before or next((each.places for each in snapshot.by_topic.get(step.topic, [])), ())
    if like and len(like) != len(step.after):
        yield f"{step.name} would have {len(step.after)} replicas in place of {len(like)}."
    elif like and not snapshot.keeps_rack_spread(like, step.after):
        yield f"{step.name} would be spread less evenly over the racks."


def _of_proposals(plan: Plan, snapshot: Snapshot) -> Iterator[str]:
    for more in plan.more_partitions:
        has = len(snapshot.by_topic.get(more.topic, []))
        if has not in (more.partitions, more.partitions + len(more.add)):
            yield f"{more.topic} has {has} partitions, and the plan has it with {more.partitions}."


def _of_the_whole(steps: Sequence[Step], snapshot: Snapshot, options: Options) -> Iterator[str]:
    incoming: Counter[int] = Counter()
    growing: Counter[int] = Counter()
    leaving = []
    for step in steps:
        now = snapshot.by_key.get(step.key)
        for place in step.after:
            if now and place not in now.places:
                incoming[snapshot.mount_of[place]] += now.size
                if source := next((own for own in now.places if own.broker == place.broker), None):
                    more = int(space.growth_alone(now, options.throttle))
                    growing[snapshot.mount_of[place]] += more
                    leaving.append((step, snapshot.mount_of[source], more))
    for number, size in sorted(incoming.items()):
        mount = snapshot.mounts[number]
        if size + growing[number] > (room := mount.room(options.min_free)):
            paused = (
                f" Directory moves pause retention, which adds {show_size(growing[number])} at this "
                "rebalance_throttle."
            )
            yield (
                f"{mount.name} would take {show_size(size)}, and has {show_size(max(0, room))} to spare "
                f"above rebalance_min_free.{paused if growing[number] else ''}"
            )
    for step, number, more in leaving:
        mount = snapshot.mounts[number]
        if mount.free_bytes is not None and mount.total_bytes is not None:
            free = max(0, mount.free_bytes - incoming[number] - growing[number])
            if more > (room := space.room_to_grow(free, mount.total_bytes, options.min_free)):
                yield (
                    f"{step.name} would grow by {show_size(more)} on {mount.name} while its retention is "
                    f"paused, and there is room for {show_size(room)}. "
                    "Raise rebalance_throttle, or plan again."
                )
    # A plan may have used its whole budget, and partitions have grown a little since.
    copied = bytes_to_copy(snapshot, steps)
    if options.budget is not None and copied > options.budget * (1 + options.tolerance):
        yield f"It would now copy {show_size(copied)}, and rebalance_budget is {show_size(options.budget)}."
    now_hottest, then = max(snapshot.loads), max(predict(snapshot, steps))
    if then > max(now_hottest * (1 + options.tolerance), options.quiet_load):
        yield f"At the present load the hottest mount would rise from {rate(now_hottest)} to {rate(then)}."


def _places(places: Iterable[Place]) -> str:
    return ", ".join(map(str, places)) or "no broker"
