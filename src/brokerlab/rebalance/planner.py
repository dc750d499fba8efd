"""Choosing the steps that bring every mount under a ceiling, for few bytes.

The ceiling is the lower bound plus the tolerance. If the rules or the budget put that out of reach, it is
the lowest that bisection finds within reach. Mounts that are already under it give up nothing, unless to make
room for a replica that fits nowhere.
"""

import math
from collections.abc import Sequence

import numpy as np

from brokerlab.rebalance.layout import Layout
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan import KINDS, Step
from brokerlab.rebalance.snapshot import Snapshot

_BISECTIONS = 8
# How widely to look for room for a replica that fits nowhere.
_REPLICAS_TRIED, _MOUNTS_TRIED = 6, 8
# A move costs this share of the mean replica's bytes besides its own, so that one beats a hundred crumbs.
_FUSS = 0.05


def target(snapshot: Snapshot, options: Options) -> float:
    """The load above which a mount is hot."""
    return max(snapshot.lower_bound * (1 + options.tolerance), options.quiet_load)


def level(snapshot: Snapshot, options: Options) -> list[Step]:
    wanted, hottest = target(snapshot, options), max(snapshot.loads)
    if hottest <= wanted:
        return []
    layout = Layout(snapshot, options)
    planner = _Planner(layout, math.inf if options.budget is None else options.budget)
    if not planner.reach(wanted):
        # A smaller gain than this may be only the noise of one window.
        planner.reach_lowest(wanted, hottest / (1 + options.tolerance / 2))
        planner.cool_the_rest(wanted)

    def order(step: Step) -> tuple[int, float]:
        sources = [snapshot.mount_of[place] for place in step.before if place not in step.after]
        return KINDS.index(step.kind), -max((snapshot.loads[mount] for mount in sources), default=0)

    return sorted(layout.steps(), key=order)


def cheapest_cover(items: Sequence[tuple[float, float, int]], need: float) -> list[int]:
    """Of (cost, weight, name), some whose weights add up to `need`, for little cost. All, if they cannot."""
    taken: list[int] = []
    spent, best, best_cost = 0.0, None, math.inf
    for cost, weight, name in sorted(items, key=lambda item: (item[0] / item[1], -item[1], item[2])):
        if weight < need:
            taken.append(name)
            spent, need = spent + cost, need - weight
            if spent >= best_cost:
                break
        elif spent + cost < best_cost:
            best, best_cost = (len(taken), name), spent + cost
    return taken if best is None else [*taken[: best[0]], best[1]]


class _Planner:
    """A method that returns False has left the layout as it found it, unless it says otherwise."""

    def __init__(self, layout: Layout, budget: float) -> None:
        self._layout = layout
        self._budget = budget
        self._fuss = 1 + _FUSS * sum(layout.size) / max(1, len(layout.size))
        self._everywhere = np.ones(len(layout.loads), dtype=np.bool_)

    def reach(self, ceiling: float) -> bool:
        layout, mark = self._layout, self._layout.mark()
        for mount in self._hot(ceiling):
            self._hand_over(mount, ceiling)
        for mount in self._hot(ceiling):
            self._cool(mount, ceiling, own_broker=True)
        if all(self._cool_by_any_means(mount, ceiling) for mount in self._hot(ceiling)):
            self._take_back(ceiling)
            if layout.copied <= self._budget:
                return True
        layout.undo(mark)
        return False

    def reach_lowest(self, low: float, high: float) -> None:
        mark, best, ceiling = self._layout.mark(), None, high
        for _ in range(_BISECTIONS if low < high else 0):
            if self.reach(ceiling):
                best = high = ceiling
                self._layout.undo(mark)
            elif best is None:
                return
            else:
                low = ceiling
            ceiling = math.sqrt(low * high)
        if best is not None:
            self.reach(best)

    def cool_the_rest(self, ceiling: float) -> None:
        """One mount that cannot be helped is no reason to leave the others hot."""
        layout = self._layout
        for mount in self._hot(ceiling):
            mark = layout.mark()
            self._hand_over(mount, ceiling)
            cooled = self._cool(mount, ceiling, own_broker=True) or self._cool(mount, ceiling)
            if not cooled or layout.copied > self._budget:
                layout.undo(mark)

    def _hot(self, ceiling: float) -> list[int]:
        loads = self._layout.loads
        return [int(mount) for mount in np.argsort(-loads, kind="stable") if loads[mount] > ceiling]

    def _hand_over(self, mount: int, ceiling: float) -> None:
        """Reads from disk follow the leader, and it changes for nothing."""
        layout = self._layout
        leaders = [replica for replica in layout.on[mount] if layout.reads(replica) > 0]
        for leader in sorted(leaders, key=lambda replica: (-layout.reads(replica), replica)):
            if layout.loads[mount] <= ceiling:
                return
            followers = [each for each in layout.siblings(leader) if layout.is_open(layout.at[each])]
            coolest = min(followers, key=lambda each: layout.loads[layout.at[each]], default=None)
            if coolest is not None and layout.loads[layout.at[coolest]] + layout.reads(leader) <= ceiling:
                layout.hand_over(leader, coolest)

    def _cool(self, mount: int, ceiling: float, own_broker: bool = False) -> bool:
        mark = self._layout.mark()
        if not self._shed(mount, ceiling, own_broker):
            self._layout.undo(mark)
            return False
        return True

    def _shed(self, mount: int, ceiling: float, own_broker: bool = False) -> bool:
        """Move replicas to where they fit. What has moved stays moved, even if it is not enough."""
        layout = self._layout
        near = layout.own_broker(mount)
        among = near if own_broker else self._everywhere
        tried: set[int] = set()
        while (need := float(layout.loads[mount]) - ceiling) > 0:
            headroom = layout.most_headroom(ceiling, among)
            items = [
                (self._fuss + (0 if each in layout.away else layout.size[each]), layout.weight[each], each)
                for each in layout.on[mount] - tried
                if 0 < layout.weight[each] <= headroom
            ]
            if not items:
                return False
            for replica in sorted(cheapest_cover(items, need), key=lambda each: -layout.weight[each]):
                tried.add(replica)
                fits = layout.allowed(replica) & among & (layout.loads <= ceiling - layout.weight[replica])
                if fits.any() and layout.loads[mount] > ceiling:
                    choice = fits & near if (fits & near).any() else fits
                    layout.move(replica, int(np.where(choice, layout.loads, np.inf).argmin()))
        return True

    def _cool_by_any_means(self, mount: int, ceiling: float) -> bool:
        """What has moved stays moved, even if it is not enough."""
        layout = self._layout
        while True:
            mark, load = layout.mark(), layout.loads[mount]
            if self._shed(mount, ceiling):
                return True
            excess = layout.loads[mount] - ceiling
            stuck = sorted(layout.on[mount], key=lambda each: (layout.weight[each], each))
            layout.undo(mark)
            enough = [each for each in stuck if layout.weight[each] >= excess]
            lighter = [each for each in reversed(stuck) if 0 < layout.weight[each] < excess]
            candidates = [*enough[: _REPLICAS_TRIED // 2], *lighter][:_REPLICAS_TRIED]
            if not any(self._make_room(each, ceiling, load) for each in candidates):
                return False

    def _make_room(self, replica: int, ceiling: float, load: float) -> bool:
        """Put it on a mount that then gives up lighter ones, perhaps in exchange. Its own must get cooler."""
        layout, source = self._layout, self._layout.at[replica]
        allowed = np.flatnonzero(layout.allowed(replica))
        for mount in allowed[np.argsort(layout.loads[allowed], kind="stable")][:_MOUNTS_TRIED]:
            mark = layout.mark()
            layout.move(replica, int(mount))
            if self._shed(int(mount), ceiling) and layout.loads[source] < load * (1 - 1e-9):
                return True
            layout.undo(mark)
        return False

    def _take_back(self, ceiling: float) -> None:
        """A later move can make an earlier one needless."""
        layout = self._layout
        for replica in sorted(layout.away, key=lambda each: (-layout.size[each], each)):
            home = layout.home[replica]
            if layout.loads[home] + layout.weight[replica] <= ceiling and layout.allowed(replica)[home]:
                layout.move(replica, home)
