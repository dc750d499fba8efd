"""Suites from text, with no file."""

import textwrap

from brokerlab.inputs.document import parse
from brokerlab.suite.load import expand
from brokerlab.suite.shape import Shape


def suite_of(text, scale=1.0, **shape):
    return expand(parse(textwrap.dedent(text), "my.yml"), Shape(**shape), scale)


def point_of(base, scale=1.0, **shape):
    """`base` is the inside of a flow mapping, such as `rate: 5, threads: 2`."""
    (point,) = suite_of(f"base: {{{base}}}", scale, **shape).points
    return point
