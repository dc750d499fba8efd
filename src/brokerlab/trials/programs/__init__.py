"""The drivers that are other people's programs, run by the agents: `stock` and `librdkafka`."""
