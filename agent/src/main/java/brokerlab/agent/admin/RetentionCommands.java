package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;

/** What a shorter retention would take from a topic's readers. The Python side is brokerlab.kafka.admin. */
public final class RetentionCommands {
    private final Environment env;

    private record Ask(int timeoutMs, String topic, long ageMs) {
    }

    public RetentionCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.add("unread_older_than", Ask.class, this::unreadOlderThan);
    }

    private Map<String, Long> unreadOlderThan(Ask ask) throws Exception {
        Deadline deadline = new Deadline("find what the groups have yet to read", ask.timeoutMs());
        var topic = deadline.retry(() -> env.admin().describeTopics(List.of(ask.topic())).allTopicNames());
        List<TopicPartition> partitions = topic.get(ask.topic()).partitions().stream()
            .map(each -> new TopicPartition(ask.topic(), each.partition())).toList();
        var first = offsets(partitions, OffsetSpec.earliest(), deadline);
        var end = offsets(partitions, OffsetSpec.latest(), deadline);
        long since = Math.max(0, System.currentTimeMillis() - ask.ageMs());
        var kept = offsets(partitions, OffsetSpec.forTimestamp(since), deadline);
        // Kafka answers -1 where every record is older.
        kept.replaceAll((partition, offset) -> offset < 0 ? end.get(partition) : offset);

        var ofTopic = new ListConsumerGroupOffsetsSpec().topicPartitions(partitions);
        Map<String, ListConsumerGroupOffsetsSpec> groups = new HashMap<>();
        deadline.retry(() -> env.admin().listGroups().all()).stream()
            .filter(group -> !group.type().equals(Optional.of(GroupType.SHARE)))
            .forEach(group -> groups.put(group.groupId(), ofTopic));
        Map<String, Long> unread = new TreeMap<>();
        if (groups.isEmpty()) {
            return unread;
        }
        deadline.retry(() -> env.admin().listConsumerGroupOffsets(groups).all()).forEach((group, commits) ->
            commits.forEach((partition, commit) -> {
                long old = commit == null ? 0 : kept.get(partition) - Math.max(commit.offset(), first.get(partition));
                if (old > 0) {
                    unread.merge(group, old, Long::sum);
                }
            }));
        return unread;
    }

    private Map<TopicPartition, Long> offsets(List<TopicPartition> partitions, OffsetSpec which, Deadline deadline)
            throws Exception {
        Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
        partitions.forEach(partition -> wanted.put(partition, which));
        Map<TopicPartition, Long> found = new HashMap<>();
        deadline.retry(() -> env.admin().listOffsets(wanted).all())
            .forEach((partition, answer) -> found.put(partition, answer.offset()));
        return found;
    }
}
