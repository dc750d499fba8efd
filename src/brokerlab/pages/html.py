"""Filling the templates. Every value is escaped, and a page needs no other file."""

from functools import cache
from typing import Any

import jinja2

from brokerlab import formatting as fmt
from brokerlab.analysis import naming


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("brokerlab.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=fmt.number,
        size=fmt.size,
        percent=fmt.percent,
        counted=fmt.count,
        interval=naming.interval,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
