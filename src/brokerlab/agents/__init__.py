"""The control machine's end of the Java agents, which do all the talking with Kafka."""
