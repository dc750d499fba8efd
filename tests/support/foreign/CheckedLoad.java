import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;

/** Sends numbered records at acks=all until stdin closes, or for an hour. Then reads them back, and counts. */
public final class CheckedLoad {
    private CheckedLoad() {
    }

    public static void main(String[] args) throws Exception {
        Properties settings = new Properties();
        try (InputStream in = Files.newInputStream(Path.of(args[1]))) {
            settings.load(in);
        }
        settings.putAll(Map.of("bootstrap.servers", args[0], "acks", "all", "linger.ms", "0"));
        String topic = args[2];
        int perSecond = Integer.parseInt(args[3]);
        Thread stdin = new Thread(() -> new java.util.Scanner(System.in).hasNext());
        stdin.setDaemon(true);
        stdin.start();

        try (var consumer = new KafkaConsumer<>(settings, new IntegerDeserializer(), new IntegerDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(each -> new TopicPartition(topic, each.partition())).toList();
            Map<TopicPartition, Long> begin = consumer.endOffsets(partitions);
            AtomicInteger failed = new AtomicInteger();
            int sent = 0;
            try (var producer = new KafkaProducer<>(settings, new IntegerSerializer(), new IntegerSerializer())) {
                while (stdin.isAlive() && sent < 3600 * perSecond) {
                    producer.send(new ProducerRecord<>(topic, sent % partitions.size(), null, sent),
                        (where, fault) -> failed.addAndGet(fault == null ? 0 : 1));
                    if (++sent == perSecond) {
                        producer.flush();
                        System.out.println("ready");
                    }
                    Thread.sleep(1000 / perSecond);
                }
            }

            consumer.assign(partitions);
            begin.forEach(consumer::seek);
            Map<TopicPartition, Long> end = consumer.endOffsets(partitions);
            BitSet seen = new BitSet();
            int read = 0;
            while (partitions.stream().anyMatch(each -> consumer.position(each) < end.get(each))) {
                for (var record : consumer.poll(Duration.ofMillis(200))) {
                    seen.set(record.value());
                    read++;
                }
            }
            System.out.printf("{\"sent\": %d, \"failed\": %d, \"lost\": %d, \"repeated\": %d}%n",
                sent, failed.get(), sent - seen.cardinality(), read - seen.cardinality());
        }
    }
}
