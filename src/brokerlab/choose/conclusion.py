"""From the standings to the choice, and why each of the others lost."""

import math
from collections.abc import Iterator, Sequence

from brokerlab import formatting as fmt
from brokerlab.choose import search
from brokerlab.choose.model import Basis, Choice, Entry, Size, Status
from brokerlab.choose.search import Standing
from brokerlab.choose.sizing import Candidate
from brokerlab.cloud.catalog import CLOUDS
from brokerlab.cloud.layout import places

EXIT_CODES: dict[Status, int] = {
    "planned": 0,
    "cheapest": 0,
    "unconfirmed": 1,
    "none": 1,
    "unsure": 3,
    "not_destroyed": 4,
    "interrupted": 130,
}


def chosen(found: Sequence[Standing]) -> Standing | None:
    """One that is confirmed comes before any that is not."""
    return search.cheapest(each for each in found if each.is_confirmed) or search.cheapest(found)


def cheaper_if_it_holds(found: Sequence[Standing]) -> list[Standing]:
    """Those that may cost less than the choice, itself among them if fewer of its brokers may do."""
    best = chosen(found)
    under = best.enough.monthly_cost if best and best.enough else math.inf
    return [each for each in found if each.least and each.least.monthly_cost < under]


def status(found: Sequence[Standing]) -> Status:
    """Of a search that came to its own end."""
    if not (best := chosen(found)):
        return "none"
    if not best.is_confirmed:
        return "unconfirmed"
    return "unsure" if cheaper_if_it_holds(found) else "cheapest"


def entry(
    own: Standing, found: Sequence[Standing], candidate: Candidate, why_no_fewer: str, status: Status
) -> Entry:
    best, is_open = chosen(found), any(each is own for each in cheaper_if_it_holds(found))
    place = places(candidate.settings)["cluster"]
    why = list(_ruled_out(own, why_no_fewer))
    if own is best and own.enough and not why and not is_open:
        why.append(f"No fewer than {own.enough.brokers} brokers can take its writes with one down.")
    if is_open:
        why += _left_open(own, status)
    elif own.least and best and best.enough and own is not best:
        why.append(_dearer(own, own.least, best.enough))
    return Entry(
        name=own.name,
        inventory=candidate.inventory,
        place=f"{CLOUDS[place.cloud].title} {place.region}",
        outcome="chosen" if own is best else "open" if is_open else "dearer" if own.least else "too_small",
        basis=_basis(own),
        least=own.least,
        enough=own.enough,
        why=why,
    )


def headline(choice: Choice) -> str:
    stopped = {
        "running": "The search has not ended. ",
        "interrupted": "The search was interrupted. ",
        "not_destroyed": "THE LAST LAB WAS NOT DESTROYED, AND MAY STILL BE BILLING. Run the destroy playbook "
        "with its inventory. The search stopped. ",
    }.get(choice.status, "")
    still_open = [each.name for each in choice.candidates if _may_be_cheaper(each, choice)]
    if not choice.chosen:
        if still_open:
            return f"{stopped}No candidate is known to meet the bounds."
        return f"{stopped}No candidate meets the bounds with up to {choice.max_brokers} brokers."
    said = f"The {'choice is' if choice.confirmed else 'best so far is NOT'} confirmed on new machines"
    if still_open:
        return f"{stopped}{said}. A cheaper cluster of {fmt.listed(still_open)} could not be ruled out."
    return f"{stopped}{said}. Every cheaper cluster was ruled out."


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:,.2f}"


def label(each: Entry, choice: Choice) -> str:
    if each.outcome == "chosen" and not choice.confirmed:
        return "best so far"
    return {"open": "not ruled out", "too_small": "too small"}.get(each.outcome, each.outcome)


def figures(each: Entry) -> tuple[str, str]:
    """Its brokers and its monthly cost."""
    if each.enough and (each.outcome == "chosen" or each.enough == each.least):
        return str(each.enough.brokers), money(each.enough.monthly_cost)
    if each.least and each.enough:
        low, high = each.least, each.enough
        return f"{low.brokers} to {high.brokers}", f"{money(low.monthly_cost)} to {money(high.monthly_cost)}"
    if each.least:
        return f"at least {each.least.brokers}", f"at least {money(each.least.monthly_cost)}"
    return "", ""


def _may_be_cheaper(each: Entry, choice: Choice) -> bool:
    return bool(each.least and each.least.monthly_cost < (choice.monthly_cost or math.inf))


def _basis(own: Standing) -> Basis:
    if own.is_confirmed:
        return "confirmed"
    if not own.steps:
        return "prices and limits"
    missed = own.highest("missed")
    deciding = own.enough.brokers if own.enough else missed.brokers if missed else None
    at_own_size = any(each.steps and each.job.brokers == deciding for each in own.attempts)
    return "measured" if at_own_size or deciding is None else "extrapolated"


def _ruled_out(own: Standing, why_no_fewer: str) -> Iterator[str]:
    missed = own.highest("missed")
    if missed and own.sizes and missed.brokers >= own.sizes[0].brokers:
        yield f"With {missed.brokers} brokers it missed. {missed.why}".strip()
    elif why_no_fewer:
        yield why_no_fewer
    if not own.least:
        yield "No more brokers were allowed. --max-brokers raises that."


def _left_open(own: Standing, status: Status) -> Iterator[str]:
    unsure, last = own.highest("unsure"), own.attempts[-1] if own.attempts else None
    if unsure and own.least and unsure.brokers >= own.least.brokers:
        yield f"With {unsure.brokers} brokers, the trials cannot tell. {unsure.why}".strip()
    elif last and last.failure:
        yield f"Its last run gave no answer. {fmt.sentence(last.failure)}"
    elif status in ("running", "interrupted", "not_destroyed"):
        yield "The search has not got this far."
    elif status != "planned" and own.may_measure:
        yield "cloud_spending_limit left too little to go on with it."
    elif status != "planned":
        yield "It had all the runs that a candidate gets."


def _dearer(own: Standing, least: Size, best: Size) -> str:
    more = least.monthly_cost - best.monthly_cost
    if own.enough and own.enough == least:
        return f"It meets the bounds with {least.brokers} brokers, for {money(more)} more a month."
    unpaid = "" if own.attempts else ", so it was never created"
    return f"Even {least.brokers} brokers would cost {money(more)} more a month{unpaid}."
