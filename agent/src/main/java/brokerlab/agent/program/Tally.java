package brokerlab.agent.program;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Runs inside Kafka's own tools as an interceptor, and prints how many records have been acknowledged or read.
 * Their own progress lines are too far apart to cut a window from. It may use no other class of the agent's.
 */
public final class Tally implements ProducerInterceptor<byte[], byte[]>, ConsumerInterceptor<byte[], byte[]> {
    private static final long INTERVAL_MS = 20;

    private final AtomicLong records = new AtomicLong();
    private final AtomicLong errors = new AtomicLong();
    private final Thread printer = new Thread(this::keepPrinting, "tally");

    @Override
    public void configure(Map<String, ?> settings) {
        printer.setDaemon(true);
        printer.start();
    }

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
        return record;
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, Exception fault) {
        (fault == null ? records : errors).incrementAndGet();
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> read) {
        records.addAndGet(read.count());
        return read;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        // Commits move no records.
    }

    @Override
    public void close() {
        printer.interrupt();
        print();
    }

    private void keepPrinting() {
        try {
            while (true) {
                print();
                Thread.sleep(INTERVAL_MS);
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void print() {
        System.out.println("tally " + records.get() + " " + errors.get());
    }
}
