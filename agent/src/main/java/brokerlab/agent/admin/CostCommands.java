package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.requests.ListOffsetsRequest;

/** What many topics hold, and how far their readers are. The Python side is brokerlab.kafka.admin. */
public final class CostCommands {
    private final Environment env;

    private record Moment(String topic, int partition, long timestamp) {
        OffsetSpec spec() {
            if (timestamp == ListOffsetsRequest.EARLIEST_TIMESTAMP) {
                return OffsetSpec.earliest();
            }
            boolean isEnd = timestamp == ListOffsetsRequest.LATEST_TIMESTAMP;
            return isEnd ? OffsetSpec.latest() : OffsetSpec.forTimestamp(timestamp);
        }
    }

    private record Ask(int timeoutMs, List<Moment> items, List<String> groups) {
    }

    public CostCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.add("offsets_at", Ask.class, this::offsetsAt);
        commands.add("committing_groups", Ask.class, this::committingGroups);
        commands.add("group_commits", Ask.class, this::groupCommits);
    }

    private List<Long> offsetsAt(Ask ask) throws Exception {
        Map<TopicPartition, OffsetSpec> wanted = new LinkedHashMap<>();
        ask.items().forEach(item -> wanted.put(new TopicPartition(item.topic(), item.partition()), item.spec()));
        var found = new Deadline("list offsets", ask.timeoutMs()).retry(() -> env.admin().listOffsets(wanted).all());
        return wanted.keySet().stream().map(partition -> found.get(partition).offset()).toList();
    }

    private Map<String, Boolean> committingGroups(Ask ask) throws Exception {
        Deadline deadline = new Deadline("list the groups", ask.timeoutMs());
        Map<String, Boolean> hasMembers = new TreeMap<>();
        for (GroupListing group : deadline.retry(() -> env.admin().listGroups().all())) {
            if (!group.type().equals(Optional.of(GroupType.SHARE))) {
                hasMembers.put(group.groupId(), !group.groupState().equals(Optional.of(GroupState.EMPTY)));
            }
        }
        return hasMembers;
    }

    private Map<String, List<List<Object>>> groupCommits(Ask ask) throws Exception {
        Map<String, ListConsumerGroupOffsetsSpec> groups = new HashMap<>();
        ask.groups().forEach(group -> groups.put(group, new ListConsumerGroupOffsetsSpec()));
        Deadline deadline = new Deadline("list the groups' offsets", ask.timeoutMs());
        Map<String, List<List<Object>>> found = new TreeMap<>();
        deadline.retry(() -> env.admin().listConsumerGroupOffsets(groups).all()).forEach((group, commits) ->
            commits.forEach((name, commit) -> {
                if (commit != null) {
                    found.computeIfAbsent(group, key -> new ArrayList<>())
                        .add(List.of(name.topic(), name.partition(), commit.offset()));
                }
            }));
        return found;
    }
}
