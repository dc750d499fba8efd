package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Kafka's admin calls. Their Python side is brokerlab.kafka.admin. */
public final class AdminCommands {
    private final Environment env;

    /** The arguments of all the calls; each uses those that it needs. */
    private record Args(int timeoutMs, List<String> topics, List<String> groups, int partitions,
                        short replicationFactor, Map<String, String> settings, ConfigResource.Type type, String name,
                        boolean validateOnly, List<String> names, List<String> keys) {
        ConfigResource resource() {
            return new ConfigResource(type, name);
        }
    }

    private interface Call {
        Object run(Args args, Deadline deadline) throws Exception;
    }

    private record Broker(int id, String host, int port, String rack) {
    }

    record Setting(String value, String source, boolean readOnly, boolean sensitive, Map<String, String> bySource) {
    }

    private record Settings(String name, Map<String, Setting> settings) {
    }

    private record Replica(String topic, int partition, long bytes, boolean future) {
    }

    private record LogDir(int nodeId, String path, String error, Long totalBytes, Long usableBytes,
                          List<Replica> replicas) {
    }

    public AdminCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        Map<String, Call> calls = Map.ofEntries(
            Map.entry("describe_cluster", this::describeCluster),
            Map.entry("list_topics", (args, deadline) -> deadline.get(admin().listTopics().names())),
            Map.entry("create_topics", this::createTopics),
            Map.entry("delete_topics", this::deleteTopics),
            Map.entry("delete_groups", this::deleteGroups),
            Map.entry("partitions", this::partitions),
            Map.entry("end_offsets", this::endOffsets),
            Map.entry("configs", this::configs),
            Map.entry("config_rows", this::configRows),
            Map.entry("alter_configs", this::alterConfigs),
            Map.entry("log_dir_rows", this::logDirRows));
        calls.forEach((name, call) -> commands.add(name, Args.class,
            args -> call.run(args, new Deadline(name.replace('_', ' '), args.timeoutMs()))));
    }

    private Admin admin() {
        return env.admin();
    }

    private Object describeCluster(Args args, Deadline deadline) throws Exception {
        var cluster = admin().describeCluster();
        List<Broker> nodes = deadline.get(cluster.nodes()).stream()
            .sorted((a, b) -> Integer.compare(a.id(), b.id()))
            .map(node -> new Broker(node.id(), node.host(), node.port(), node.rack()))
            .toList();
        return Map.of("cluster_id", String.valueOf(deadline.get(cluster.clusterId())), "nodes", nodes);
    }

    private Object createTopics(Args args, Deadline deadline) throws Exception {
        // A controller refuses a request that makes more than 10,000 metadata records.
        int step = Math.max(1, 2000 / (args.partitions() + args.settings().size() + 1));
        for (int from = 0; from < args.topics().size(); from += step) {
            List<NewTopic> topics = args.topics().stream().skip(from).limit(step)
                .map(name -> new NewTopic(name, args.partitions(), args.replicationFactor()).configs(args.settings()))
                .toList();
            deadline.get(admin().createTopics(topics, new CreateTopicsOptions().timeoutMs(args.timeoutMs())).all());
        }
        // With acks=0, whatever reaches a broker before it leads the partition is lost without a word.
        endOffsets(args, deadline);
        return null;
    }

    private Object deleteTopics(Args args, Deadline deadline) throws Exception {
        awaitDeletions(admin().deleteTopics(args.topics()).topicNameValues().values(), deadline);
        while (!Collections.disjoint(deadline.get(admin().listTopics().names()), args.topics())) {
            deadline.pause();
        }
        return null;
    }

    private Object deleteGroups(Args args, Deadline deadline) throws Exception {
        while (true) {
            try {
                awaitDeletions(admin().deleteConsumerGroups(args.groups()).deletedGroups().values(), deadline);
                return null;
            } catch (ExecutionException fault) {
                if (!(fault.getCause() instanceof GroupNotEmptyException)) {
                    throw fault;
                }
                expelMembers(args.groups(), deadline);
                deadline.pause();
            }
        }
    }

    /** A consumer whose leave request never got out stays a member until its session ends. */
    private void expelMembers(List<String> groups, Deadline deadline) throws Exception {
        for (String group : groups) {
            try {
                var everyone = new RemoveMembersFromConsumerGroupOptions();
                deadline.get(admin().removeMembersFromConsumerGroup(group, everyone).all());
            } catch (ExecutionException | KafkaException emptyOrGone) {
                // The next try at deleting it says whether anything is still wrong.
                continue;
            }
        }
    }

    private static void awaitDeletions(Collection<KafkaFuture<Void>> deletions, Deadline deadline) throws Exception {
        for (KafkaFuture<Void> deletion : deletions) {
            try {
                deadline.get(deletion);
            } catch (ExecutionException fault) {
                Throwable cause = fault.getCause();
                if (!(cause instanceof UnknownTopicOrPartitionException || cause instanceof GroupIdNotFoundException)) {
                    throw fault;
                }
            }
        }
    }

    private Object partitions(Args args, Deadline deadline) throws Exception {
        while (true) {
            try (Rows rows = new Rows()) {
                Partition.describe(admin(), args.topics(), args.timeoutMs(),
                    (topic, reply) -> rows.addAll(deadline.get(reply)));
                return rows.finish();
            } catch (ExecutionException fault) {
                deadline.pauseIfPassing(fault);
            }
        }
    }

    private Object endOffsets(Args args, Deadline deadline) throws Exception {
        Map<TopicPartition, OffsetSpec> wanted = new LinkedHashMap<>();
        for (String topic : args.topics()) {
            for (int partition = 0; partition < args.partitions(); partition++) {
                wanted.put(new TopicPartition(topic, partition), OffsetSpec.latest());
            }
        }
        ListOffsetsOptions options = new ListOffsetsOptions().timeoutMs(args.timeoutMs());
        var found = deadline.retry(() -> admin().listOffsets(wanted, options).all());
        return wanted.keySet().stream().map(partition -> found.get(partition).offset()).toList();
    }

    private Object configs(Args args, Deadline deadline) throws Exception {
        DescribeConfigsOptions options = new DescribeConfigsOptions().includeSynonyms(true);
        var found = deadline.retry(() -> admin().describeConfigs(List.of(args.resource()), options).all());
        Map<String, Setting> settings = new TreeMap<>();
        for (ConfigEntry entry : found.get(args.resource()).entries()) {
            settings.put(entry.name(), setting(entry));
        }
        return settings;
    }

    /** Some keys of many topics or brokers. A topic that does not exist is left out. */
    private Object configRows(Args args, Deadline deadline) throws Exception {
        try (Rows rows = new Rows()) {
            Chunks.configs(admin(), args.type(), new TreeSet<>(args.names()), args.timeoutMs(), (name, reply) -> {
                try {
                    Map<String, Setting> settings = new TreeMap<>();
                    args.keys().stream().map(deadline.get(reply)::get).filter(Objects::nonNull)
                        .forEach(entry -> settings.put(entry.name(), setting(entry)));
                    rows.add(new Settings(name, settings));
                } catch (ExecutionException fault) {
                    if (!(fault.getCause() instanceof UnknownTopicOrPartitionException)) {
                        throw fault;
                    }
                }
            });
            return rows.finish();
        }
    }

    private static Setting setting(ConfigEntry entry) {
        Map<String, String> bySource = new LinkedHashMap<>();
        entry.synonyms().forEach(synonym -> bySource.putIfAbsent(synonym.source().name(), synonym.value()));
        return new Setting(entry.value(), entry.source().name(), entry.isReadOnly(), entry.isSensitive(), bySource);
    }

    private Object alterConfigs(Args args, Deadline deadline) throws Exception {
        // The client gives up too, or a change that was reported as failed could land after a later one.
        var options = new AlterConfigsOptions().validateOnly(args.validateOnly()).timeoutMs(args.timeoutMs());
        return deadline.get(
            admin().incrementalAlterConfigs(Map.of(args.resource(), changes(args.settings())), options).all());
    }

    static Collection<AlterConfigOp> changes(Map<String, String> settings) {
        List<AlterConfigOp> changes = new ArrayList<>();
        settings.forEach((key, value) -> changes.add(new AlterConfigOp(
            new ConfigEntry(key, value), value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET)));
        return changes;
    }

    private Object logDirRows(Args args, Deadline deadline) throws Exception {
        Set<Integer> brokers = new TreeSet<>(Partition.ids(deadline.get(admin().describeCluster().nodes())));
        try (Rows rows = new Rows()) {
            Chunks.logDirs(admin(), brokers, args.timeoutMs(), (broker, reply) -> {
                for (var dir : new TreeMap<>(deadline.get(reply)).entrySet()) {
                    rows.add(logDir(broker, dir.getKey(), dir.getValue()));
                }
            });
            return rows.finish();
        }
    }

    private static LogDir logDir(int broker, String path, LogDirDescription dir) {
        List<Replica> replicas = new ArrayList<>();
        dir.replicaInfos().forEach((partition, replica) ->
            replicas.add(new Replica(partition.topic(), partition.partition(), replica.size(), replica.isFuture())));
        String error = dir.error() == null ? null : dir.error().getMessage();
        return new LogDir(broker, path, error, orNull(dir.totalBytes()), orNull(dir.usableBytes()), replicas);
    }

    private static Long orNull(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }
}
