package brokerlab.agent.admin;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.requests.MetadataResponse;

/**
 * A partition's leader, replicas and in-sync set, as every command reports them. {@code ownMinIsr} is null unless the
 * topic sets one and the command reads it, and {@code endOffset} unless the command reads that.
 */
record Partition(String topic, int partition, Integer leader, List<Integer> replicas, List<Integer> isr,
                 Integer ownMinIsr, Long endOffset) {

    /** Gives {@code taker} each topic's partitions, in the topics' order. It decides what a failed reply means. */
    static void describe(Admin admin, Collection<String> topics, int timeoutMs,
                         Chunks.Taker<String, Future<List<Partition>>> taker) throws Exception {
        DescribeTopicsOptions options = new DescribeTopicsOptions().timeoutMs(timeoutMs);
        Chunks.each(topics, Chunks.TOPICS, chunk -> admin.describeTopics(chunk, options).topicNameValues().entrySet()
            .stream().collect(Collectors.toMap(Map.Entry::getKey, reply -> of(reply.getValue()))), taker);
    }

    private static Future<List<Partition>> of(KafkaFuture<TopicDescription> reply) {
        return reply.thenApply(topic -> topic.partitions().stream().map(each -> new Partition(
            topic.name(), each.partition(), id(each.leader()), ids(each.replicas()), ids(each.isr()), null, null))
            .toList());
    }

    static Partition of(MetadataResponse.PartitionMetadata each) {
        return new Partition(each.topic(), each.partition(), each.leaderId.orElse(null), each.replicaIds,
            each.inSyncReplicaIds, null, null);
    }

    Partition withOwnMinIsr(Integer value) {
        return new Partition(topic, partition, leader, replicas, isr, value, endOffset);
    }

    Partition withEndOffset(Long value) {
        return new Partition(topic, partition, leader, replicas, isr, ownMinIsr, value);
    }

    TopicPartition where() {
        return new TopicPartition(topic, partition);
    }

    static Integer id(Node node) {
        return node == null || node.id() < 0 ? null : node.id();
    }

    static List<Integer> ids(Collection<Node> nodes) {
        return nodes.stream().map(Node::id).toList();
    }
}
