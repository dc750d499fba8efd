package brokerlab.agent.client;

import brokerlab.agent.load.Context;
import brokerlab.agent.load.Reader;
import brokerlab.agent.load.Spec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A consumer of the `java` driver: the official client. */
public final class ClientReader extends Reader implements ConsumerRebalanceListener {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final long WAITING_POLL_US = 10_000;
    private static final List<String> SHOWN = List.of("enable.auto.commit", "fetch.max.bytes", "fetch.max.wait.ms",
        "fetch.min.bytes", "group.protocol", "max.partition.fetch.bytes", "max.poll.records", "security.protocol");

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Map<String, String> settings;
    private final Set<TopicPartition> behind = new HashSet<>();
    private boolean started;
    private boolean assigned;

    public ClientReader(Context context, Spec.Consumer share) {
        super(context, share);
        Map<String, Object> config = config(context);
        config.remove("group.id");
        if (share.groupId() != null) {
            config.put("group.id", share.groupId());
            if (!"consumer".equalsIgnoreCase(String.valueOf(config.get("group.protocol")))) {
                // Members learn of a rebalance by heartbeat, so the usual 3 s would be added to every trial.
                config.putIfAbsent("heartbeat.interval.ms", "250");
                // The default deals out each topic by itself, and so leaves the last members idle.
                config.putIfAbsent("partition.assignment.strategy", RoundRobinAssignor.class.getName());
            }
        }
        settings = InForce.of(new ConsumerConfig(config), context.spec().consumerSettings().keySet(), SHOWN);
        consumer = new KafkaConsumer<>(config);
    }

    public static Map<String, Object> config(Context context) {
        Map<String, Object> config = context.env().clientSettings(context.spec().consumerSettings());
        config.put("key.deserializer", ByteArrayDeserializer.class);
        config.put("value.deserializer", ByteArrayDeserializer.class);
        config.put("auto.offset.reset", "earliest");
        config.put("allow.auto.create.topics", "false");
        return config;
    }

    @Override
    protected void run() throws InterruptedException {
        try {
            if (share.groupId() == null) {
                List<TopicPartition> partitions = share.slots().stream().map(context.positions()::partition).toList();
                consumer.assign(partitions);
                onPartitionsAssigned(partitions);
            } else {
                consumer.subscribe(context.spec().topics(), this);
            }
            awaitStart();
            boolean idle = share.groupId() == null && share.slots().isEmpty();
            while (!stopping() && !idle) {
                take(consumer.poll(POLL));
                pace();
            }
        } finally {
            // Long enough to leave the group. Any longer is spent waiting for the last, empty fetch.
            consumer.close(CloseOptions.timeout(Duration.ofMillis(150)));
        }
    }

    /** Joins and finds its offsets with every partition paused, so that nothing is fetched ahead of the window. */
    private void awaitStart() throws InterruptedException {
        long left = WAITING_POLL_US;
        while (left > 0 && !stopping()) {
            if (left < WAITING_POLL_US || share.groupId() == null) {
                context.clock().sleepUntil(context.clock().now() + Math.min(left, WAITING_POLL_US));
            } else {
                consumer.poll(Duration.ofNanos(WAITING_POLL_US * 1000));
            }
            if (assigned) {
                consumer.assignment().forEach(consumer::position);
                int generation = share.groupId() == null ? 0 : consumer.groupMetadata().generationId();
                joined(generation, consumer.assignment().size());
            }
            left = context.timeline().pass().readFrom() - context.clock().now();
        }
        started = true;
        consumer.resume(consumer.assignment());
        behind.addAll(consumer.assignment());
        checkCaughtUp(context.clock().now());
    }

    private void take(ConsumerRecords<byte[], byte[]> records) {
        long now = context.clock().now();
        boolean stamped = context.spec().stamped();
        for (TopicPartition partition : records.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> some = records.records(partition);
            long bytes = 0;
            for (ConsumerRecord<byte[], byte[]> record : some) {
                bytes += record.serializedValueSize();
                Header due = stamped ? record.headers().lastHeader(ClientWriter.DUE) : null;
                if (due != null) {
                    meter.time(now, ByteBuffer.wrap(due.value()).getLong());
                }
            }
            meter.count(now, some.size(), bytes);
            context.positions().advance(share.group(), partition, some.get(some.size() - 1).offset() + 1);
        }
        checkCaughtUp(now);
    }

    private void checkCaughtUp(long now) {
        if (context.spec().draining()) {
            behind.removeIf(partition -> consumer.currentLag(partition).orElse(1) == 0);
            if (behind.isEmpty()) {
                caughtUp(now);
            }
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        assigned = true;
        if (!started) {
            consumer.pause(partitions);
        }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        behind.removeAll(partitions);
        left();
    }

    @Override
    protected void wake() {
        consumer.wakeup();
    }

    @Override
    protected Map<String, String> settings() {
        return settings;
    }
}
