import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * BOOTSTRAP TOPIC. Partition 0 gets 10 records that are three days old and 5 new ones, and partition 1 gets 4
 * old ones. The group "behind" has read 4 of partition 0, and "abreast" all the old ones. The group "squatter"
 * keeps a member that has gone.
 */
public final class OldReaders {
    private OldReaders() {
    }

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", args[0]);
        long now = System.currentTimeMillis();
        long old = now - Duration.ofDays(3).toMillis();
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int n = 0; n < 19; n++) {
                producer.send(new ProducerRecord<>(args[1], n < 4 ? 1 : 0, n < 14 ? old : now, "", "x")).get();
            }
        }
        Map<String, Object> member = Map.of("bootstrap.servers", args[0], "group.id", "squatter",
            "group.instance.id", "static", "session.timeout.ms", "600000", "enable.auto.commit", "false");
        try (var consumer = new KafkaConsumer<>(member, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(args[1]));
            for (int polls = 0; polls < 600 && consumer.assignment().isEmpty(); polls++) {
                consumer.poll(Duration.ofMillis(100));
            }
        }
        try (Admin admin = Admin.create(settings)) {
            commit(admin, "behind", args[1], 4, 0);
            commit(admin, "abreast", args[1], 10, 4);
        }
    }

    private static void commit(Admin admin, String group, String topic, int first, int second) throws Exception {
        admin.alterConsumerGroupOffsets(group, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(first),
            new TopicPartition(topic, 1), new OffsetAndMetadata(second))).all().get();
    }
}
