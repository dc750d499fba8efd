package brokerlab.agent.admin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * One reading of every topic. Kafka's list silently leaves out those that the login may not describe, so the topics in
 * the log directories are asked for by name too. Then Kafka tells a forbidden one from one that is deleted or stray.
 */
final class TopicSurvey {
    private static final String METADATA_LOG = "__cluster_metadata";

    private final Admin admin;
    private final int timeoutMs;
    private final Patience patience;
    private final Set<String> unknown = new HashSet<>();

    /** {@code partitions} is {@link Rows}. The login may not describe the {@code hidden}, or read the settings. */
    record Topics(String partitions, Set<String> hidden, Set<String> hiddenSettings) {
    }

    /** {@code ownMinIsr} is null unless the topic sets one. */
    private record Partition(String topic, int partition, Integer leader, List<Integer> replicas, List<Integer> isr,
                             Integer ownMinIsr) {
    }

    TopicSurvey(Admin admin, int timeoutMs, Patience patience) {
        this.admin = admin;
        this.timeoutMs = timeoutMs;
        this.patience = patience;
    }

    Topics read(Set<String> onDisk) throws Exception {
        Set<String> names = new TreeSet<>(listed());
        names.addAll(onDisk);
        names.remove(METADATA_LOG);
        Set<String> hidden = new TreeSet<>();
        Set<String> hiddenSettings = new TreeSet<>();
        Map<String, Integer> minIsr = new HashMap<>();
        Chunks.configs(admin, ConfigResource.Type.TOPIC, names, timeoutMs, (topic, reply) -> {
            Config config = orNull(topic, reply, hiddenSettings);
            ConfigEntry entry = config == null ? null : config.get(HealthCommands.MIN_ISR);
            if (entry != null && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
                minIsr.put(topic, Integer.valueOf(entry.value()));
            }
        });
        try (Rows rows = new Rows()) {
            // The in-sync sets come last, so that they are as fresh as can be.
            DescribeTopicsOptions options = new DescribeTopicsOptions().timeoutMs(timeoutMs);
            Set<String> described = new HashSet<>();
            Chunks.each(names, Chunks.TOPICS, chunk -> admin.describeTopics(chunk, options).topicNameValues(),
                (name, reply) -> {
                    TopicDescription topic = orNull(name, reply, hidden);
                    if (topic == null) {
                        return;
                    }
                    described.add(name);
                    for (var each : topic.partitions()) {
                        rows.add(new Partition(name, each.partition(), HealthCommands.id(each.leader()),
                            HealthCommands.ids(each.replicas()), HealthCommands.ids(each.isr()), minIsr.get(name)));
                    }
                });
            checkGone(described);
            hiddenSettings.retainAll(described);
            return new Topics(rows.finish(), hidden, hiddenSettings);
        }
    }

    /** A broker whose metadata lags also calls a topic unknown, and that topic must not drop out of the checks. */
    private void checkGone(Set<String> described) throws Exception {
        if (unknown.isEmpty()) {
            return;
        }
        Set<String> listed = listed();
        List<String> doubted = new ArrayList<>(unknown);
        doubted.removeIf(topic -> !listed.contains(topic) && !described.contains(topic));
        if (!doubted.isEmpty()) {
            throw new UnknownTopicOrPartitionException("The brokers do not yet agree on the topic " + doubted.get(0));
        }
    }

    private Set<String> listed() throws Exception {
        return patience.get(admin.listTopics(new ListTopicsOptions().listInternal(true).timeoutMs(timeoutMs)).names());
    }

    private <T> T orNull(String topic, Future<T> reply, Set<String> forbidden) throws Exception {
        try {
            return patience.get(reply);
        } catch (ExecutionException fault) {
            if (fault.getCause() instanceof TopicAuthorizationException) {
                forbidden.add(topic);
            } else if (fault.getCause() instanceof UnknownTopicOrPartitionException) {
                unknown.add(topic);
            } else {
                throw fault;
            }
            return null;
        }
    }
}
