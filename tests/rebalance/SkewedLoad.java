import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * BOOTSTRAP PROPERTIES TOPIC RATES HEAD_START. Writes numbered kilobytes to each partition at its own rate,
 * until stdin closes or for an hour, and then reads them all back. With the HEAD_START "lag" it is instead a
 * group that reads the first partition from its beginning, at the first rate.
 */
public final class SkewedLoad {
    private static final Properties SETTINGS = new Properties();
    private static final Thread STDIN = new Thread(() -> new java.util.Scanner(System.in).hasNext());
    private static final long BEGAN = System.nanoTime();

    private SkewedLoad() {
    }

    public static void main(String[] args) throws Exception {
        try (InputStream in = Files.newInputStream(Path.of(args[1]))) {
            SETTINGS.load(in);
        }
        SETTINGS.putAll(Map.of("bootstrap.servers", args[0], "acks", "all", "linger.ms", "50",
            "batch.size", "524288", "buffer.memory", "100000000",
            "delivery.timeout.ms", "600000", "max.block.ms", "600000"));
        STDIN.setDaemon(true);
        STDIN.start();
        int[] rates = Arrays.stream(args[3].split(",")).mapToInt(Integer::parseInt).toArray();
        var partitions = IntStream.range(0, rates.length).mapToObj(n -> new TopicPartition(args[2], n)).toList();
        if (args[4].equals("lag")) {
            lag(partitions.get(0), rates[0]);
        } else {
            write(partitions, rates, Integer.parseInt(args[4]));
        }
    }

    private static boolean goesOn() {
        return STDIN.isAlive() && System.nanoTime() - BEGAN < 3600e9;
    }

    private static KafkaConsumer<byte[], byte[]> consumer() {
        return new KafkaConsumer<>(SETTINGS, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private static void lag(TopicPartition partition, int rate) throws Exception {
        SETTINGS.putAll(Map.of("group.id", "late", "max.poll.records", "" + rate,
            "max.partition.fetch.bytes", "" + 1000 * rate));
        try (var consumer = consumer()) {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            for (boolean first = true; goesOn(); first = false) {
                int count = consumer.poll(Duration.ofSeconds(30)).count();
                consumer.commitSync();
                if (first) {
                    System.out.println("ready");
                }
                Thread.sleep(1000L * count / rate);
            }
        }
        System.out.println("{}");
    }

    private static void write(List<TopicPartition> partitions, int[] rates, int headStart) throws Exception {
        try (var consumer = consumer()) {
            Map<TopicPartition, Long> begin = consumer.endOffsets(partitions);
            int[] sent = new int[rates.length];
            AtomicInteger failed = new AtomicInteger();
            try (var producer = new KafkaProducer<>(SETTINGS, new ByteArraySerializer(), new ByteArraySerializer())) {
                for (long ready = 0; goesOn(); Thread.sleep(500)) {
                    double seconds = ready == 0 ? 0 : (System.nanoTime() - ready) / 1e9;
                    for (int n = 0; n < rates.length; n++) {
                        while (sent[n] < headStart + rates[n] * seconds) {
                            byte[] value = ByteBuffer.allocate(990).putInt(sent[n]++).array();
                            producer.send(new ProducerRecord<>(partitions.get(n).topic(), n, null, value),
                                (where, fault) -> failed.addAndGet(fault == null ? 0 : 1));
                        }
                    }
                    if (ready == 0) {
                        producer.flush();
                        ready = System.nanoTime();
                        System.out.println("ready");
                    }
                }
            }
            consumer.assign(partitions);
            begin.forEach(consumer::seek);
            Map<TopicPartition, Long> end = consumer.endOffsets(partitions);
            int[] next = new int[rates.length];
            int wrong = 0;
            while (partitions.stream().anyMatch(each -> consumer.position(each) < end.get(each))) {
                for (var record : consumer.poll(Duration.ofMillis(200))) {
                    wrong += ByteBuffer.wrap(record.value()).getInt() == next[record.partition()]++ ? 0 : 1;
                }
            }
            System.out.printf("{\"sent\": %d, \"failed\": %d, \"read\": %d, \"out_of_place\": %d}%n",
                Arrays.stream(sent).sum(), failed.get(), Arrays.stream(next).sum(), wrong);
        }
    }
}
