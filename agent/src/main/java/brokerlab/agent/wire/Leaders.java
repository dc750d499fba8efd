package brokerlab.agent.wire;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;

/** Which broker leads each partition of a job. Asking again never blocks a sender. */
final class Leaders {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int TIMEOUT_MS = 5000;

    private final Admin admin;
    private final List<String> topics;
    private volatile Map<TopicPartition, Node> known = Map.of();
    private boolean asking;
    private long asked = System.nanoTime() - PAUSE_NANOS;

    Leaders(Admin admin, List<String> topics) {
        this.admin = admin;
        this.topics = topics;
    }

    /** Null while the partition has no leader that we know of. */
    Node of(TopicPartition partition) {
        Node leader = known.get(partition);
        if (leader == null) {
            doubt();
        }
        return leader;
    }

    /** Something suggests that a leader has moved. */
    synchronized void doubt() {
        if (!asking && System.nanoTime() - asked >= PAUSE_NANOS) {
            asking = true;
            admin.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MS)).allTopicNames()
                .whenComplete((found, fault) -> learn(found));
        }
    }

    private synchronized void learn(Map<String, TopicDescription> found) {
        asking = false;
        asked = System.nanoTime();
        if (found != null) {
            Map<TopicPartition, Node> leaders = new HashMap<>();
            found.forEach((topic, description) -> description.partitions().stream()
                .filter(each -> each.leader() != null && !each.leader().isEmpty())
                .forEach(each -> leaders.put(new TopicPartition(topic, each.partition()), each.leader())));
            known = leaders;
        }
    }
}
