"""Telling the helpers on hosts that the control machine is still there."""

import threading
from collections.abc import Collection
from contextlib import suppress

from brokerlab.errors import LabError
from brokerlab.remote.link import Link


def beat_until(closed: threading.Event, links: Collection[Link], every: float) -> None:
    """Returns at once, and beats from a thread. A link that is lost is for its user to notice."""

    def beat() -> None:
        while not closed.wait(every):
            for link in list(links):  # more may be starting
                with suppress(LabError):
                    link.send("beat")

    threading.Thread(target=beat, daemon=True).start()
