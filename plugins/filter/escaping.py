"""The filters with which the roles' templates write users' text."""

from brokerlab.cluster.formats import FILTERS


class FilterModule:
    filters = FILTERS.copy
