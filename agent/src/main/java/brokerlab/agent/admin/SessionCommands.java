package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;

/**
 * The groups that have members, and the session timeouts that those asked for. No admin call gives the timeouts, so
 * they are read from __consumer_offsets. The Python side is brokerlab.kafka.admin.
 */
public final class SessionCommands {
    private static final String OFFSETS = "__consumer_offsets";
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Map<String, String> READER = Map.of(
        "client.id", "brokerlab-plan", "enable.auto.commit", "false", "allow.auto.create.topics", "false",
        "auto.offset.reset", "earliest", "fetch.max.bytes", "8388608", "max.poll.records", "10000");

    private final Environment env;

    /** With a {@code mostBytes} of 0, no timeouts are read. */
    private record Ask(int timeoutMs, long mostBytes) {
    }

    /** {@code sessionTimeoutsMs} is null if some member's was not found. */
    private record Group(String name, boolean classic, int members, List<Integer> sessionTimeoutsMs) {
    }

    public SessionCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.add("group_sessions", Ask.class, this::groupSessions);
    }

    private List<Group> groupSessions(Ask ask) throws Exception {
        long until = System.nanoTime() + Duration.ofMillis(ask.timeoutMs()).toNanos();
        Deadline deadline = new Deadline("describe the groups", ask.timeoutMs());
        var listed = deadline.retry(() -> env.admin().listGroups().all()).stream()
            .filter(group -> !group.groupState().equals(Optional.of(GroupState.EMPTY))).toList();
        Map<String, Set<String>> members = new HashMap<>();
        deadline.retry(() -> env.admin().describeClassicGroups(names(listed, GroupType.CLASSIC)).all())
            .forEach((name, group) -> members.put(name,
                group.members().stream().map(MemberDescription::consumerId).collect(Collectors.toSet())));
        members.values().removeIf(Set::isEmpty);
        List<Group> groups = new ArrayList<>();
        deadline.retry(() -> env.admin().describeConsumerGroups(names(listed, GroupType.CONSUMER)).all())
            .forEach((name, group) -> {
                // Under the new protocol the broker sets the timeout, except for members that still speak the old.
                boolean mixed = group.members().stream().anyMatch(each -> !each.upgraded().orElse(true));
                groups.add(new Group(name, false, group.members().size(), mixed ? null : List.of()));
            });
        boolean wanted = !members.isEmpty() && ask.mostBytes() > 0;
        Map<String, List<Integer>> timeouts = wanted ? read(members, ask, until) : Map.of();
        members.forEach((name, ids) -> groups.add(new Group(name, true, ids.size(), timeouts.get(name))));
        return groups;
    }

    private static List<String> names(List<GroupListing> groups, GroupType type) {
        return groups.stream().filter(group -> group.type().orElse(GroupType.CLASSIC) == type)
            .map(GroupListing::groupId).toList();
    }

    /** From the start, where compaction leaves a settled group's record, until each is found or a bound is met. */
    private Map<String, List<Integer>> read(Map<String, Set<String>> members, Ask ask, long until) {
        Duration limit = Duration.ofMillis(ask.timeoutMs());
        Map<String, Object> settings = env.clientSettings(READER);
        settings.remove("group.id");
        Map<String, List<Integer>> found = new HashMap<>();
        try (var reader = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            var sought = byPartition(members.keySet(), reader.partitionsFor(OFFSETS, limit).size());
            reader.assign(sought.keySet());
            Map<TopicPartition, Long> ends = reader.endOffsets(sought.keySet(), limit);
            long bytes = 0;
            while (bytes < ask.mostBytes() && System.nanoTime() < until && !pauseDone(reader, sought, ends, limit)) {
                for (var record : reader.poll(POLL)) {
                    bytes += Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
                    GroupRecord.group(record.key()).filter(members::containsKey).ifPresent(group -> {
                        Map<String, Integer> timeouts = GroupRecord.sessionTimeouts(record.value());
                        // A record that lacks a present member is from an earlier generation.
                        if (timeouts.keySet().containsAll(members.get(group))) {
                            found.put(group, members.get(group).stream().map(timeouts::get).distinct().toList());
                            sought.get(new TopicPartition(OFFSETS, record.partition())).remove(group);
                        }
                    });
                }
            }
        }
        return found;
    }

    private static Map<TopicPartition, Set<String>> byPartition(Set<String> groups, int partitions) {
        Map<TopicPartition, Set<String>> placed = new HashMap<>();
        for (String group : groups) {
            var partition = new TopicPartition(OFFSETS, Utils.abs(group.hashCode()) % partitions);
            placed.computeIfAbsent(partition, key -> new HashSet<>()).add(group);
        }
        return placed;
    }

    /** Stops reading the partitions that have no more to tell, and says whether that is all of them. */
    private static boolean pauseDone(Consumer<?, ?> reader, Map<TopicPartition, Set<String>> sought,
                                     Map<TopicPartition, Long> ends, Duration limit) {
        reader.pause(sought.keySet().stream()
            .filter(each -> sought.get(each).isEmpty() || reader.position(each, limit) >= ends.get(each)).toList());
        return reader.paused().size() == sought.size();
    }
}
