package brokerlab.agent.watch;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import brokerlab.agent.wire.Pings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.AuthenticationException;

/** What a client sees of each broker. The Python side is brokerlab.rollout.meter. */
public final class WatchCommands {
    private final Environment env;
    private Watch watch;

    record Broker(int id, String host, int port) {
        Node node(int nodeId) {
            return new Node(nodeId, host, port);
        }
    }

    /** With no {@code topic}, nothing is written. */
    record Start(List<Broker> brokers, int pingIntervalMs, String topic, int writeIntervalMs) {
    }

    private record Connect(List<Broker> brokers, int connections, int timeoutMs) {
    }

    public WatchCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.addAction("watch_start", Start.class, this::start);
        commands.add("watch_take", () -> current().take());
        commands.addAction("watch_stop", Object.class, nothing -> stop());
        commands.add("refusing_brokers", Connect.class, this::refusing);
    }

    private synchronized void start(Start start) {
        stop();
        watch = new Watch(env, start);
    }

    private synchronized Watch current() {
        return watch;
    }

    private synchronized void stop() {
        if (watch != null) {
            watch.stop();
            watch = null;
        }
    }

    /** The brokers that do not answer on so many new connections, held open together. */
    private Set<Integer> refusing(Connect ask) throws IOException, InterruptedException {
        List<Node> waiting = new ArrayList<>();
        for (int line = 0; line < ask.brokers().size() * ask.connections(); line++) {
            waiting.add(ask.brokers().get(line / ask.connections()).node(line));
        }
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ask.timeoutMs());
        try (Pings pings = new Pings(env, (node, sent) -> waiting.remove(node))) {
            while (!waiting.isEmpty() && System.nanoTime() - deadline < 0) {
                waiting.forEach(pings::send);
                try {
                    pings.poll(50);
                } catch (AuthenticationException refused) {
                    // That broker stays among the waiting, and the others may yet answer.
                    refused.printStackTrace();
                }
            }
        }
        Set<Integer> refusing = new HashSet<>();
        waiting.forEach(node -> refusing.add(ask.brokers().get(node.id() / ask.connections()).id()));
        return refusing;
    }
}
