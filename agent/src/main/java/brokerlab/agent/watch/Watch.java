package brokerlab.agent.watch;

import brokerlab.agent.Environment;
import brokerlab.agent.wire.Pings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Times requests to each broker at a steady pace, until it is stopped. */
final class Watch {
    private static final int WRITE_TIMEOUT_MS = 10_000;
    private static final byte[] RECORD = "brokerlab-probe".getBytes(StandardCharsets.US_ASCII);

    private final Environment env;
    private final WatchCommands.Start start;
    private final long began = System.nanoTime();
    private final List<Thread> threads = new ArrayList<>();
    private Map<Integer, List<long[]>> pings = new HashMap<>();
    private Map<Integer, List<long[]>> writes = new HashMap<>();

    /** By broker, when each request was sent and how long it took. All are microseconds, from the watch's start. */
    record Timings(long now, Map<Integer, List<long[]>> pings, Map<Integer, List<long[]>> writes) {
    }

    private interface Loop {
        void run() throws IOException, InterruptedException;
    }

    Watch(Environment env, WatchCommands.Start start) {
        this.env = env;
        this.start = start;
        repeat(this::ping);
        if (start.topic() != null) {
            repeat(this::write);
        }
    }

    /** Those since the last call. */
    synchronized Timings take() {
        Timings taken = new Timings(micros(System.nanoTime() - began), pings, writes);
        pings = new HashMap<>();
        writes = new HashMap<>();
        return taken;
    }

    void stop() {
        threads.forEach(Thread::interrupt);
    }

    /** A fault leaves a gap in the timings, which the gate sees. */
    private void repeat(Loop loop) {
        Thread thread = new Thread(() -> {
            try {
                while (true) {
                    try {
                        loop.run();
                    } catch (IOException | KafkaException fault) {
                        fault.printStackTrace();
                        Thread.sleep(1000);
                    }
                }
            } catch (InterruptedException stopped) {
                return;
            }
        }, "watch");
        threads.add(thread);
        thread.start();
    }

    private void ping() throws IOException, InterruptedException {
        List<Node> nodes = start.brokers().stream().map(broker -> broker.node(broker.id())).toList();
        long interval = TimeUnit.MILLISECONDS.toNanos(start.pingIntervalMs());
        try (Pings lines = new Pings(env, (node, sent) -> add(false, node.id(), sent, System.nanoTime() - sent))) {
            while (true) {
                long next = System.nanoTime() + interval;
                nodes.forEach(lines::send);
                for (long left = interval; left > 0; left = next - System.nanoTime()) {
                    lines.poll(TimeUnit.NANOSECONDS.toMillis(left) + 1);
                }
            }
        }
    }

    /** To one partition that each broker leads. A write that fails counts as one that timed out. */
    private void write() throws InterruptedException {
        String timeout = String.valueOf(WRITE_TIMEOUT_MS);
        long failed = TimeUnit.MILLISECONDS.toNanos(WRITE_TIMEOUT_MS);
        var settings = env.clientSettings(Map.of("client.id", "brokerlab-probe", "acks", "all", "linger.ms", "0",
            "enable.idempotence", "false", "request.timeout.ms", timeout, "delivery.timeout.ms", timeout));
        var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        try {
            while (true) {
                Map<Integer, Integer> partitions = new HashMap<>();
                producer.partitionsFor(start.topic()).stream().filter(each -> each.leader() != null)
                    .forEach(each -> partitions.put(each.leader().id(), each.partition()));
                partitions.forEach((broker, partition) -> {
                    long sent = System.nanoTime();
                    producer.send(new ProducerRecord<>(start.topic(), partition, RECORD, RECORD), (where, fault) ->
                        add(true, broker, sent, fault == null ? System.nanoTime() - sent : failed));
                });
                Thread.sleep(start.writeIntervalMs());
            }
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    private synchronized void add(boolean write, int broker, long sent, long took) {
        (write ? writes : pings).computeIfAbsent(broker, id -> new ArrayList<>())
            .add(new long[] {micros(sent - began), micros(took)});
    }

    private static long micros(long nanos) {
        return TimeUnit.NANOSECONDS.toMicros(nanos);
    }
}
