package brokerlab.agent.load;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** How far each group has read each partition. Counting records would not do: retention may remove some unread. */
public final class Positions {
    private final Spec spec;
    private final Map<String, Integer> firstSlots = new HashMap<>();
    private final AtomicLongArray offsets;

    Positions(Spec spec) {
        this.spec = spec;
        spec.topics().forEach(topic -> firstSlots.put(topic, firstSlots.size() * spec.partitions()));
        offsets = new AtomicLongArray(spec.groups() * spec.slots());
    }

    public TopicPartition partition(int slot) {
        return new TopicPartition(spec.topics().get(slot / spec.partitions()), slot % spec.partitions());
    }

    public void advance(int group, TopicPartition partition, long next) {
        offsets.lazySet(group * spec.slots() + firstSlots.get(partition.topic()) + partition.partition(), next);
    }

    /** Group by group, and within a group slot by slot. */
    List<Long> all() {
        return IntStream.range(0, offsets.length()).mapToObj(offsets::get).toList();
    }
}
