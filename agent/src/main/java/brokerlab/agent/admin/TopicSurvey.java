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
import org.apache.kafka.clients.admin.ListTopicsOptions;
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
    private final Deadline deadline;
    private final Set<String> unknown = new HashSet<>();

    /** {@code partitions} is {@link Rows}. The login may not describe the {@code hidden}, or read the settings. */
    record Topics(String partitions, Set<String> hidden, Set<String> hiddenSettings) {
    }

    TopicSurvey(Admin admin, int timeoutMs, Deadline deadline) {
        this.admin = admin;
        this.timeoutMs = timeoutMs;
        this.deadline = deadline;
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
            Set<String> described = new HashSet<>();
            Partition.describe(admin, names, timeoutMs, (topic, reply) -> {
                List<Partition> partitions = orNull(topic, reply, hidden);
                if (partitions != null) {
                    described.add(topic);
                    rows.addAll(partitions.stream().map(each -> each.withOwnMinIsr(minIsr.get(topic))).toList());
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
        return deadline.get(admin.listTopics(new ListTopicsOptions().listInternal(true).timeoutMs(timeoutMs)).names());
    }

    private <T> T orNull(String topic, Future<T> reply, Set<String> forbidden) throws Exception {
        try {
            return deadline.get(reply);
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
