"""What the disks and the network can do without Kafka."""
