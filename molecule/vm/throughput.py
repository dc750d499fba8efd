"""Prints the kernel and disk values of the profile `throughput`, as JSON."""

import json

from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import HostShape, resolve

shape = HostShape(cores=1, memory_bytes=2**30, brokers=1, kafka_version="4.4.0", metadata_mode="kraft")
tuning = resolve(load_profile("throughput"), shape)
print(json.dumps({"kernel": tuning.kernel, "disk": tuning.disk}))
