"""What a playbook asks of a live cluster, and what it is told."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from brokerlab.production.inventory import Client, Host, Limits

Options = TypeVar("Options")


@dataclass(frozen=True)
class Job(Generic[Options]):
    hosts: list[Host]
    client: Client
    limits: Limits
    options: Options
    log_dir: Path
    results_dir: Path
    say: Callable[[str], None]
    check: bool = False  # change nothing, and say what would be done


@dataclass(frozen=True)
class Outcome:
    changed: bool
    message: str
    failed: bool = False
