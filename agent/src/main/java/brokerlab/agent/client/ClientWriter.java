package brokerlab.agent.client;

import brokerlab.agent.Clock;
import brokerlab.agent.load.Context;
import brokerlab.agent.load.Keys;
import brokerlab.agent.load.Meter;
import brokerlab.agent.load.Schedule;
import brokerlab.agent.load.Spec;
import brokerlab.agent.load.Writer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A producer of the `java` driver: the official client. */
public final class ClientWriter implements Writer {
    /** The header that carries a record's due time. Putting it in the value would change the user's payloads. */
    static final String DUE = "t";
    private static final List<String> SHOWN = List.of("acks", "batch.size", "buffer.memory", "compression.type",
        "enable.idempotence", "linger.ms", "max.in.flight.requests.per.connection", "security.protocol");

    private final Context context;
    private final Clock clock;
    private final String[] topics;
    private final KafkaProducer<byte[], byte[]> producer;
    private final Map<String, String> settings;
    private final Meter meter;
    /** Shared by the threads, so that no two put the same payload into one batch. */
    private final AtomicLong sent = new AtomicLong();

    public ClientWriter(Context context, Spec.Producer share) {
        this.context = context;
        clock = context.clock();
        topics = share.topics().toArray(String[]::new);
        meter = new Meter(context.timeline());
        Map<String, Object> config = config(context);
        settings = InForce.of(new ProducerConfig(config), context.spec().producerSettings().keySet(), SHOWN);
        producer = new KafkaProducer<>(config);
    }

    public static Map<String, Object> config(Context context) {
        Map<String, Object> config = context.env().clientSettings(context.spec().producerSettings());
        config.put("key.serializer", ByteArraySerializer.class);
        config.put("value.serializer", ByteArraySerializer.class);
        return config;
    }

    @Override
    public void prepare() {
        for (String topic : topics) {
            producer.partitionsFor(topic);
        }
    }

    @Override
    public void write(Schedule schedule, int thread, int lane) throws InterruptedException {
        Spec spec = context.spec();
        byte[][] payloads = context.payloads();
        Keys keys = new Keys(spec.keys(), spec.keyCount(), lane);
        ByteBuffer stamp = spec.stamped() ? ByteBuffer.allocate(Long.BYTES) : null;
        int topic = lane % topics.length;
        while (schedule.next()) {
            byte[] value = payloads[(int) (sent.getAndIncrement() % payloads.length)];
            ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topics[topic], keys.next(), value);
            if (stamp != null) {
                record.headers().add(DUE, stamp.putLong(0, schedule.due()).array());
            }
            producer.send(record, new Receipt(schedule.due(), value.length));
            topic = topic + 1 == topics.length ? 0 : topic + 1;
        }
    }

    @Override
    public void flush() {
        producer.flush();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }

    @Override
    public List<Meter> meters() {
        return List.of(meter);
    }

    @Override
    public Map<String, String> settings() {
        return settings;
    }

    @Override
    public Double compressionRatio() {
        return producer.metrics().values().stream()
            .filter(metric -> "compression-rate-avg".equals(metric.metricName().name()))
            .map(metric -> 1 / (Double) metric.metricValue())
            .filter(Double::isFinite)
            .findAny().orElse(null);
    }

    /** Successes all come on the producer's one network thread, which makes it the meter's only writer. */
    private final class Receipt implements Callback {
        private final long due;
        private final int size;

        Receipt(long due, int size) {
            this.due = due;
            this.size = size;
        }

        @Override
        public void onCompletion(RecordMetadata metadata, Exception fault) {
            if (fault == null) {
                long now = clock.now();
                meter.count(now, 1, size);
                meter.time(now, due);
            } else {
                context.errors().add(fault, 1);
            }
        }
    }
}
