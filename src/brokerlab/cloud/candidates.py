"""The labs that an inventory's `cloud_candidates` stand for."""

from brokerlab.cloud.layout import Network, lay_out
from brokerlab.cloud.settings import Candidate, Settings
from brokerlab.errors import Faults, InputError

# As many as spread over a region's zones.
_BROKERS = 3


def settings_of(candidate: Candidate, settings: Settings) -> Settings:
    """The inventory's settings, with the candidate's over them. Refuses what the cloud would."""
    own = settings.model_copy(update=candidate.model_dump(exclude_unset=True) | {"broker_count": _BROKERS})
    try:
        lay_out(own)
    except InputError as error:
        raise InputError(*(f"cloud_candidates, {candidate}: {fault}" for fault in error.faults)) from None
    return own


def all_together(settings: Settings) -> dict[str, Network]:
    """The inventory's own lab, with each candidate's machines added: all that needs a price."""
    sites, faults = lay_out(settings), Faults()
    for number, candidate in enumerate(settings.candidates):
        with faults.collect():
            machines = lay_out(settings_of(candidate, settings))["cluster"].machines
            sites["cluster"].machines |= {f"{name}-{number}": each for name, each in machines.items()}
    faults.check()
    return sites
