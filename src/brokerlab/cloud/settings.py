"""The `cloud_` variables, typed. Their defaults are the role's."""

import ipaddress
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from brokerlab.cloud.catalog import SizeName
from brokerlab.cloud.prices import PriceList
from brokerlab.errors import InputError
from brokerlab.inputs.model_faults import advice
from brokerlab.inputs.nearest import suggestion
from brokerlab.lab.model import CloudName
from brokerlab.lab.variable_names import lookalikes
from brokerlab.roles import role_defaults

# Other roles' variables that decide which machines and ports there are.
BORROWED = ("kafka_metadata_mode", "kafka_outside_port")

Model = TypeVar("Model", bound=BaseModel)


def _listed(value: Any) -> Any:
    """`-e` gives text, so a list may come as `a,b`."""
    if value is None:
        return []
    return str(value).replace(",", " ").split() if isinstance(value, str | int) else value


def _unset(value: Any) -> Any:
    return None if value in ("", {}) else value


Words = Annotated[list[str], BeforeValidator(_listed)]
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Count = Annotated[Annotated[int, Field(ge=1)] | None, BeforeValidator(_unset)]
Amount = Annotated[Annotated[float, Field(ge=0, allow_inf_nan=False)] | None, BeforeValidator(_unset)]


class Backend(BaseModel):
    """`cloud_backend`: where Terraform keeps the state, if not in the workspace."""

    model_config = ConfigDict(extra="forbid")

    type: str = Field(pattern=r"^[a-z0-9]+$")
    config: dict[str, Any] = {}


class Candidate(BaseModel):
    """An entry of `cloud_candidates`. Each key that it sets replaces the variable `cloud_<key>`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    broker_type: str = Field(min_length=1)
    disk_type: Text = ""
    disk_count: int = Field(default=1, ge=1, le=16)
    disk_size_gb: Count = None
    disk_iops: Count = None
    disk_throughput: Count = None
    local_disks: int = Field(default=0, ge=0, le=32)

    @model_validator(mode="before")
    @classmethod
    def _word_is_a_type(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping) else {"broker_type": value}

    def __str__(self) -> str:
        disks = self.model_dump(exclude_unset=True, exclude={"broker_type"})
        own = ", ".join(f"{key} {'unset' if value in (None, '') else value}" for key, value in disks.items())
        return f"{self.broker_type} ({own})" if own else self.broker_type


class Accounts(BaseModel):
    """The few variables that say where a lab is. A destroy needs no others."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    provider: CloudName
    region: Text
    account: Text
    load_provider: Annotated[CloudName | None, BeforeValidator(_unset)]
    load_region: Text
    load_account: Text
    backend: Annotated[Backend | None, BeforeValidator(_unset)]
    terraform: Text
    module: Text = ""


class Settings(Accounts):
    """Each field is the variable `cloud_<field>`."""

    size: SizeName
    zones: Words
    broker_count: Count
    broker_type: Text
    controller_count: int = Field(ge=0, le=9)
    controller_type: Text
    load_count: int = Field(ge=1, le=200)
    load_type: Text
    load_spot: bool
    image: Text
    boot_disk_gb: int = Field(ge=30)
    disk_count: int = Field(ge=0, le=16)
    disk_type: Text
    disk_size_gb: Count
    disk_iops: Count
    disk_throughput: Count
    local_disks: int = Field(ge=0, le=32)
    ssh_cidrs: Words
    ssh_via: Literal["public", "private"]
    ssh_user: str = Field(pattern=r"^[a-z_][a-z0-9_-]{0,31}$")
    network_cidr: str
    subnets: Words
    tags: dict[str, str]
    lifetime_hours: float = Field(gt=0, le=24 * 90)
    extend: bool
    prices: Annotated[PriceList | None, BeforeValidator(_unset)]
    load_prices: Annotated[PriceList | None, BeforeValidator(_unset)]
    spending_limit: Amount
    boot_seconds: int = Field(ge=1)
    candidates: Annotated[list[Candidate], BeforeValidator(_listed)] = []
    kafka_metadata_mode: Annotated[str, BeforeValidator(lambda mode: str(mode).lower())] = "kraft"
    kafka_outside_port: int = 9094

    @field_validator("ssh_cidrs")
    @classmethod
    def _narrow_ranges(cls, ranges: list[str]) -> list[str]:
        networks = [_network(text) for text in ranges]
        if any(network.prefixlen < 8 for network in networks):
            raise ValueError(
                "That opens SSH to the world. Give your own address, or a range no wider than /8"
            )
        # Azure refuses a rule whose ranges overlap.
        distinct = dict.fromkeys(networks)
        return [str(one) for one in distinct if sum(map(one.subnet_of, distinct)) == 1]

    @field_validator("network_cidr")
    @classmethod
    def _roomy_range(cls, text: str) -> str:
        if not 16 <= (network := _network(text)).prefixlen <= 24:
            raise ValueError("Give a range from /16 to /24")
        return str(network)


def _network(text: str) -> ipaddress.IPv4Network:
    try:
        return ipaddress.IPv4Network(text, strict=False)
    except ValueError:
        raise ValueError(
            f"{text} is not an IPv4 address or range. Write one such as 203.0.113.7/32"
        ) from None


def defaults() -> dict[str, Any]:
    """The role's defaults, which hold no templates."""
    return role_defaults("cloud")


def read(variables: Mapping[str, Any]) -> Settings:
    return _validate(Settings, variables)


def read_accounts(variables: Mapping[str, Any]) -> Accounts:
    return _validate(Accounts, variables)


def refuse_misspellings(names: Iterable[str]) -> None:
    """Names unlike ours are the user's own."""
    if found := [str(each) for each in lookalikes(names) if each.costs_money]:
        raise InputError(*found)


def _validate(model: type[Model], variables: Mapping[str, Any]) -> Model:
    given = {**defaults(), **variables}
    values = {name.removeprefix("cloud_"): given[name] for name in (*defaults(), *BORROWED) if name in given}
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(*map(_explain, error.errors())) from None


def _explain(fault: ErrorDetails) -> str:
    field, *inner = map(str, fault["loc"])
    name = ".".join([field if field in BORROWED else f"cloud_{field}", *inner])
    if fault["type"] == "missing":
        return f"The inventory lacks {name}. Add it."
    if fault["type"] == "extra_forbidden":
        models: dict[str, type[BaseModel]] = {"backend": Backend, "candidates": Candidate}
        known = models.get(field, PriceList).model_fields
        return f"The inventory sets {name}, which brokerlab does not know. {suggestion(inner[-1], known)}"
    # A backend's settings may hold a secret.
    value = "wrong" if field == "backend" else repr(fault["input"])
    return f"In the inventory, {name} is {value}. {advice(fault)}."
