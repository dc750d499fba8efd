package brokerlab.agent.client;

import brokerlab.agent.Clock;
import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Bounds on the offset from this agent's clock to one broker's. Load hosts are usually far closer to a broker
 * than to the control machine, so it makes the better common reference.
 */
public final class BrokerClock {
    private static final long BUDGET = 250_000;
    private static final int FEWEST = 5;
    private static final int TIMEOUT_SECONDS = 20;

    private final Environment env;

    /** The topic has one partition, and message.timestamp.type=LogAppendTime. */
    private record Args(String topic) {
    }

    public BrokerClock(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.add("broker_clock", Args.class, this::bounds);
    }

    private List<long[]> bounds(Args args) throws Exception {
        Clock clock = new Clock(0);
        Map<String, Object> config = env.clientSettings(Map.of("acks", "1", "linger.ms", "0",
            "enable.idempotence", "false", "max.block.ms", String.valueOf(TIMEOUT_SECONDS * 1000)));
        var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        try {
            producer.partitionsFor(args.topic());
            List<long[]> bounds = new ArrayList<>();
            long began = clock.now();
            while (bounds.size() < FEWEST || clock.now() - began < BUDGET) {
                long asked = clock.now();
                long stamp = 1000 * producer.send(new ProducerRecord<>(args.topic(), new byte[0]))
                    .get(TIMEOUT_SECONDS, TimeUnit.SECONDS).timestamp();
                // The stamp is cut to a millisecond. Trips on either side of a tick narrow that down again.
                bounds.add(new long[] {stamp - clock.now(), stamp + 999 - asked});
            }
            return bounds;
        } finally {
            producer.close(Duration.ZERO);
        }
    }
}
