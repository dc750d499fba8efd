package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import brokerlab.agent.Faults;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/**
 * A snapshot of a cluster that may be in trouble: what cannot be read is listed, and the rest is returned.
 * The Python side is brokerlab.status.snapshot.
 */
public final class StatusCommands {
    private final Environment env;
    private Admin client;

    private record Ask(int timeoutMs) {
    }

    private record Broker(int id, String address, String rack) {
    }

    private record Commit(String topic, int partition, long offset) {
        TopicPartition where() {
            return new TopicPartition(topic, partition);
        }
    }

    private record Group(String name, String state, Integer members, Integer coordinator, List<Commit> commits) {
    }

    /** {@code committed} and {@code end} are sums, over as many partitions as have both. */
    private record Progress(String name, int members, Integer coordinator, int partitions, long committed, long end) {
    }

    private record Consumers(List<Progress> groups, Map<String, String> unread) {
    }

    /** {@code unread} maps each part that could not be read to the first reason. */
    private record Snapshot(String clusterId, Integer controller, List<Broker> brokers, List<Partition> partitions,
                            List<Group> groups, double groupsAt, double offsetsAt, Map<String, String> unread) {
    }

    public StatusCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.add("cluster_status", Ask.class, ask -> new Reading(admin(ask), ask.timeoutMs()).snapshot());
        commands.add("group_progress", Ask.class, ask -> new Reading(admin(ask), ask.timeoutMs()).consumers());
    }

    private synchronized Admin admin(Ask ask) {
        if (client == null) {
            client = Admin.create(env.clientSettings(Map.of("client.id", "brokerlab-status",
                "default.api.timeout.ms", String.valueOf(clientTimeoutMs(ask.timeoutMs())),
                "request.timeout.ms", String.valueOf(ask.timeoutMs() / 2))));
        }
        return client;
    }

    /** One snapshot. Each step gets the whole time limit, so a dead broker cannot starve the later ones. */
    private static final class Reading {
        private final Admin admin;
        private final int timeoutMs;
        private final Map<String, String> unread = new HashMap<>();

        Reading(Admin admin, int timeoutMs) {
            this.admin = admin;
            this.timeoutMs = timeoutMs;
        }

        Snapshot snapshot() throws Exception {
            Deadline deadline = step("describe the cluster");
            var cluster = admin.describeCluster();
            var quorum = admin.describeMetadataQuorum().quorumInfo();
            List<Broker> brokers = deadline.get(cluster.nodes()).stream()
                .map(node -> new Broker(node.id(), node.host() + ":" + node.port(), node.rack()))
                .toList();
            List<Partition> partitions = partitions();
            // Commits are read before the ends of the logs, so that no lag comes out below zero.
            List<Group> groups = groups(group -> true);
            double groupsAt = seconds();
            Ends ends = ends(partitions.stream().filter(each -> each.leader() != null).map(Partition::where));
            partitions.replaceAll(each -> each.withEndOffset(ends.offsets().get(each.where())));
            Integer controller = null;
            try {
                controller = step("describe the quorum").get(quorum).leaderId();
            } catch (ExecutionException | TimeoutException fault) {
                if (fault.getCause() instanceof UnsupportedVersionException) {
                    // Only with ZooKeeper is this the controller; under KRaft it is a random broker.
                    controller = Partition.id(cluster.controller().get());
                } else {
                    unread.put("the controller", Faults.describe(fault));
                }
            }
            return new Snapshot(
                cluster.clusterId().get(), controller, brokers, partitions, groups, groupsAt, ends.at(), unread);
        }

        /** Only the groups that have members, and only the partitions that they read. */
        Consumers consumers() throws InterruptedException {
            List<Group> groups = groups(group -> !group.groupState().equals(Optional.of(GroupState.EMPTY))).stream()
                .filter(group -> group.members() != null && group.members() > 0)
                .toList();
            var ends = ends(groups.stream().flatMap(group -> group.commits().stream()).map(Commit::where)).offsets();
            List<Progress> found = new ArrayList<>();
            for (Group group : groups) {
                List<Commit> known = group.commits().stream().filter(each -> ends.containsKey(each.where())).toList();
                found.add(new Progress(group.name(), group.members(), group.coordinator(), known.size(),
                    known.stream().mapToLong(Commit::offset).sum(),
                    known.stream().mapToLong(each -> ends.get(each.where())).sum()));
            }
            return new Consumers(found, unread);
        }

        private List<Partition> partitions() throws Exception {
            Deadline deadline = step("describe the topics");
            Set<String> names = deadline.get(admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
            List<Partition> partitions = new ArrayList<>();
            Partition.describe(admin, names, clientTimeoutMs(timeoutMs), (topic, reply) ->
                partitions.addAll(Objects.requireNonNullElse(orNull(reply, deadline, "some topics"), List.of())));
            return partitions;
        }

        private List<Group> groups(Predicate<GroupListing> which) throws InterruptedException {
            Deadline listing = step("list the groups");
            var result = admin.listGroups(ListGroupsOptions.forConsumerGroups());
            Collection<GroupListing> found = orNull(result.valid(), listing, "the list of groups");
            orNull(result.all(), listing, "the list of groups");
            if (found == null || found.stream().noneMatch(which)) {
                return List.of();
            }
            Map<String, ListConsumerGroupOffsetsSpec> wanted = new HashMap<>();
            found.stream().filter(which)
                .forEach(group -> wanted.put(group.groupId(), new ListConsumerGroupOffsetsSpec()));
            Deadline deadline = step("describe the groups");
            var descriptions = admin.describeConsumerGroups(wanted.keySet()).describedGroups();
            var offsets = admin.listConsumerGroupOffsets(wanted);
            List<Group> groups = new ArrayList<>();
            for (String name : wanted.keySet()) {
                var description = orNull(descriptions.get(name), deadline, "some groups");
                var committed = orNull(offsets.partitionsToOffsetAndMetadata(name), deadline, "some groups");
                List<Commit> commits = committed == null ? List.of() : committed.entrySet().stream()
                    .filter(each -> each.getValue() != null)
                    .map(each -> new Commit(each.getKey().topic(), each.getKey().partition(), each.getValue().offset()))
                    .toList();
                groups.add(description == null ? new Group(name, null, null, null, commits)
                    : new Group(name, description.groupState().toString(), description.members().size(),
                        Partition.id(description.coordinator()), commits));
            }
            return groups;
        }

        private record Ends(Map<TopicPartition, Long> offsets, double at) {
        }

        /** Timed when asked: the live leaders answer at once, however long a dead one keeps us waiting. */
        private Ends ends(Stream<TopicPartition> partitions) throws InterruptedException {
            Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
            partitions.forEach(each -> wanted.put(each, OffsetSpec.latest()));
            Deadline deadline = step("list the offsets");
            Ends ends = new Ends(new HashMap<>(), seconds());
            var result = admin.listOffsets(wanted);
            for (TopicPartition partition : wanted.keySet()) {
                var end = orNull(result.partitionResult(partition), deadline, "some offsets");
                if (end != null) {
                    ends.offsets().put(partition, end.offset());
                }
            }
            return ends;
        }

        private <T> T orNull(Future<T> future, Deadline deadline, String part) throws InterruptedException {
            try {
                return deadline.get(future);
            } catch (ExecutionException | TimeoutException fault) {
                // A topic that was deleted a moment ago is no trouble.
                if (!(fault.getCause() instanceof UnknownTopicOrPartitionException)) {
                    unread.putIfAbsent(part, Faults.describe(fault));
                }
                return null;
            }
        }

        private Deadline step(String what) {
            return new Deadline(what, timeoutMs);
        }
    }

    private static double seconds() {
        return System.nanoTime() / 1e9;
    }

    /** The client gives up first, so that no call outlives its snapshot and partial answers arrive. */
    private static int clientTimeoutMs(int timeoutMs) {
        return timeoutMs * 9 / 10;
    }
}
