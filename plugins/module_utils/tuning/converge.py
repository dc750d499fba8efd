"""Bringing the kernel to the asked values, and what is no longer asked back to its original."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..linux import HostError
from .settings import Kernel, Setting
from .state import State

Values = dict[Setting, str]


@dataclass(frozen=True)
class Plan:
    # What is in force now, for every setting that may change.
    before: Values
    # Written first.
    restore: Values
    # The state once the plan is carried out.
    state: State

    def expected(self) -> Values:
        """What will be in force, as far as that is known without trying."""
        return {**self.before, **self.restore, **{each: self.state.goal(each) for each in self.state.asked}}

    def originals(self) -> Values:
        """All that must be on disk before the first write, in case this run is cut short."""
        return {**self.restore, **self.state.originals}


def _groups(settings: Iterable[Setting]) -> list[tuple[Setting, ...]]:
    return sorted({setting.group() for setting in settings})


def plan(asked: Values, old: State, kernel: Kernel) -> Plan:
    before, restore, new = {}, {}, State(asked=dict(asked))
    for group in _groups([*asked, *old.originals]):
        now = {each: value for each in group if (value := kernel.read(each)) is not None}
        originals = {each: old.originals.get(each, value) for each, value in now.items()}
        before.update(now)
        wanted = any(each in asked for each in group)
        if wanted:
            new.originals.update(originals)
        if not wanted or any(each in old.asked and each not in asked for each in group):
            restore.update(originals)
        # A cap that was found earlier holds while the request and the scheduler stay the same.
        if all(old.asked.get(each) == asked.get(each) for each in group):
            new.capped.update(
                {each: cap for each, cap in old.capped.items() if now.get(each) == cap and each in group}
            )
    return Plan(before, restore, new)


def carry_out(todo: Plan, kernel: Kernel) -> None:
    """Write and read back every value, adding to the plan's caps. On failure, put everything back."""
    state = todo.state
    try:
        _put(todo.restore, kernel)
        for setting in _in_order(state.asked):
            if kernel.read(setting) != state.goal(setting):
                state.capped.pop(setting, None)
                if (cap := _write(setting, state.asked[setting], kernel)) is not None:
                    state.capped[setting] = cap
        _verify({setting: state.goal(setting) for setting in state.asked}, kernel)
    except HostError as error:
        try:
            _put(todo.before, kernel)
        except HostError as second:
            raise HostError(f"{error} Putting the earlier values back failed too: {second}") from None
        raise HostError(f"{error} The host's settings are as they were.") from None


def _in_order(values: Values) -> list[Setting]:
    """Schedulers come before the queue sizes that they reset, and zeros after the twins that cause them."""
    return sorted(values, key=lambda each: (each.name != "scheduler", values[each] == "0", each))


def _put(values: Values, kernel: Kernel) -> None:
    for setting in _in_order(values):
        if kernel.read(setting) != values[setting]:
            kernel.write(setting, values[setting])
    _verify(values, kernel)


def _verify(values: Values, kernel: Kernel) -> None:
    for setting, value in values.items():
        if (now := kernel.read(setting)) != value:
            raise HostError(f"{setting} was set to {value}, but the kernel reports {now}.")


def _write(setting: Setting, value: str, kernel: Kernel) -> str | None:
    """Write a value. If a device takes only fewer requests, return the most that it takes."""
    try:
        kernel.write(setting, value)
    except HostError:
        if setting.name != "nr_requests" or int(value) < int(kernel.read(setting) or 0):
            raise
        # The kernel does not tell the limit, which depends on the device and its scheduler.
        taken, refused = int(kernel.read(setting) or 0), int(value)
        while refused - taken > 1:
            middle = (taken + refused) // 2
            try:
                kernel.write(setting, str(middle))
                taken = middle
            except HostError:
                refused = middle
        return str(taken)
    return None
