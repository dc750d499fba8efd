package brokerlab.agent.check;

import brokerlab.agent.Clock;
import brokerlab.agent.Environment;
import brokerlab.agent.load.Schedule;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.NotEnoughReplicasException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A producer that numbers its records, deals them out to the partitions in turn, and notes each one's outcome. */
final class CheckedWriter {
    /** Errors that a broker gives before it appends. After any other, the record may be in the log or not. */
    private static final List<Class<? extends Exception>> REFUSALS = List.of(NotEnoughReplicasException.class,
        RecordTooLargeException.class, RecordBatchTooLargeException.class, InvalidRecordException.class,
        AuthorizationException.class);

    private final int index;
    private final String topic;
    private final Clock clock;
    private final byte[][] payloads;
    private final Failures failures;
    private final KafkaProducer<byte[], byte[]> producer;
    private final Stream[] streams;
    private final Trace trace = new Trace();
    private volatile Thread sending;
    private long sent;

    record Result(int producer, List<Outcomes> partitions, List<Trace.Second> seconds) {
    }

    record Outcomes(long sent, List<long[]> acknowledged, List<long[]> refused, List<long[]> spells) {
    }

    /** The records of this producer for one partition. */
    private static final class Stream {
        private final Ranges acknowledged = new Ranges();
        private final Ranges refused = new Ranges();
        private final ActiveIntervals spells = new ActiveIntervals();
        private long sent;
    }

    CheckedWriter(Environment env, Workload workload, int index, byte[][] payloads, Failures failures) {
        this.index = index;
        this.payloads = payloads;
        this.failures = failures;
        topic = workload.topic();
        clock = new Clock(workload.clockOffset());
        streams = new Stream[workload.partitions()];
        Arrays.setAll(streams, partition -> new Stream());
        Map<String, Object> settings = env.clientSettings(workload.producerSettings());
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    int index() {
        return index;
    }

    void connect() {
        producer.partitionsFor(topic);
    }

    /** Returns when every record that it sent has an outcome. */
    void write(Schedule schedule, BooleanSupplier stopped) throws InterruptedException {
        sending = Thread.currentThread();
        // The client has copied a value by the time that send returns, so one array serves for all.
        byte[] value = new byte[payloads[0].length];
        while (schedule.next() && !stopped.getAsBoolean()) {
            int partition = (int) ((sent + index) % streams.length);
            System.arraycopy(payloads[(int) (sent++ % payloads.length)], 0, value, 0, value.length);
            Receipt receipt = new Receipt(streams[partition], streams[partition].sent++, schedule.due());
            Stamp.write(value, index, partition, receipt.sequence, receipt.due);
            try {
                producer.send(new ProducerRecord<>(topic, partition, null, value), receipt);
            } catch (InterruptException interrupted) {
                throw interrupted;
            } catch (KafkaException fault) {
                receipt.onCompletion(null, fault);
            }
        }
        producer.flush();
    }

    void close() {
        producer.close(Duration.ZERO);
    }

    /** Call it after {@link #close}. */
    Result result() {
        List<Outcomes> outcomes = Arrays.stream(streams)
            .map(each -> new Outcomes(each.sent, each.acknowledged.list(), each.refused.list(), each.spells.list()))
            .toList();
        return new Result(index, outcomes, trace.list());
    }

    /** Successes all come on the producer's one network thread, so they need no lock. */
    private final class Receipt implements Callback {
        private final Stream stream;
        private final long sequence;
        private final long due;

        Receipt(Stream stream, long sequence, long due) {
            this.stream = stream;
            this.sequence = sequence;
            this.due = due;
        }

        @Override
        public void onCompletion(RecordMetadata metadata, Exception fault) {
            long now = clock.now();
            if (fault == null) {
                stream.acknowledged.add(sequence);
                stream.spells.add(now);
                trace.add(now, due);
                return;
            }
            failures.add(now, fault);
            // An error on the sending thread means that the record never got into the client's buffer.
            if (Thread.currentThread() == sending || REFUSALS.stream().anyMatch(kind -> kind.isInstance(fault))) {
                synchronized (stream.refused) {
                    stream.refused.add(sequence);
                }
            }
        }
    }
}
