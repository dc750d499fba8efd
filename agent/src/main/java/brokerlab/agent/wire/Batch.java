package brokerlab.agent.wire;

import org.apache.kafka.common.TopicPartition;

/**
 * An encoded batch on its way to a partition.
 *
 * @param due when its first record was due
 * @param taken when it was taken from the schedule, which its delivery timeout runs from
 */
record Batch(TopicPartition partition, Encoded encoded, long due, long taken, int stamp) {
}
