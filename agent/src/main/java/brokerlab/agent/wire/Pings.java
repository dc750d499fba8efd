package brokerlab.agent.wire;

import brokerlab.agent.Environment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Node;

/**
 * Asks brokers for their API versions, on connections of its own. That changes nothing, and passes through the same
 * network threads, queue and handlers as any client's request.
 */
public final class Pings implements AutoCloseable {
    private final Connections<Ping> connections;

    private record Ping(Node node, long sent) {
    }

    /** {@code answered} is told of each answer, with the {@code System.nanoTime} at which it was asked for. */
    public Pings(Environment env, ObjLongConsumer<Node> answered) {
        var config = new AdminClientConfig(env.clientSettings(Map.of()));
        connections = new Connections<>(config, new Leaders(env.admin(), List.of()), new Connections.Listener<>() {
            @Override
            public void answered(Ping ping, ByteBuffer body) {
                answered.accept(ping.node(), ping.sent());
            }

            @Override
            public void lost(Ping ping) {
            }
        });
    }

    /** False while that node's connection is being made, or its last ping is unanswered. Each id has one connection. */
    public boolean send(Node node) {
        boolean free = connections.accepts(node, 1);
        if (free) {
            connections.send(node, new Ping(node, System.nanoTime()), true, Requests.apiVersions());
        }
        return free;
    }

    public void poll(long timeoutMs) throws IOException, InterruptedException {
        connections.poll(timeoutMs);
    }

    @Override
    public void close() {
        connections.close();
    }
}
