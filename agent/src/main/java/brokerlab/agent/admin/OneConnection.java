package brokerlab.agent.admin;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.BootstrapConfiguration;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.MetadataRecoveryStrategy;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * One request to one node, over one connection. The admin client opens one to bootstrap and another for each broker,
 * and cannot choose the address that they come from, by which max.connections.per.ip counts.
 */
final class OneConnection extends Selector {
    private static final int TRIES = 4;
    private static final long PAUSE_MS = 100;
    private static final LogContext LOG = new LogContext("[direct] ");

    private final String source;
    private final int timeoutMs;
    private boolean accepted;

    /** The node accepted each connection, and closed it before any request. */
    static final class ConnectionClosed extends IOException {
        private static final long serialVersionUID = 1;

        ConnectionClosed(Node node) {
            super(node.host() + ":" + node.port() + " accepts connections and then closes them");
        }
    }

    /** The node has the request, and may yet act on it. */
    static final class Unanswered extends IOException {
        private static final long serialVersionUID = 1;

        Unanswered(Node node) {
            super(node.host() + ":" + node.port() + " took the request and did not answer");
        }
    }

    private OneConnection(Map<String, Object> settings, Metrics metrics, String source, int timeoutMs) {
        super(NO_IDLE_TIMEOUT_MS, metrics, Time.SYSTEM, "direct",
            ClientUtils.createChannelBuilder(new AdminClientConfig(settings), Time.SYSTEM, LOG), LOG);
        this.source = source;
        this.timeoutMs = timeoutMs;
    }

    /** {@code source} is the address to connect from, or null for the usual one. */
    static AbstractResponse ask(Map<String, Object> settings, Node node, String source, int timeoutMs,
                                AbstractRequest.Builder<?> request) throws Exception {
        for (int tries = 1; ; tries++) {
            try (Metrics metrics = new Metrics()) {
                return new OneConnection(settings, metrics, source, timeoutMs).exchange(node, request);
            } catch (ConnectionClosed closed) {
                // The broker may still be counting the connection of the request before.
                if (tries == TRIES) {
                    throw closed;
                }
                Thread.sleep(PAUSE_MS);
            }
        }
    }

    private AbstractResponse exchange(Node node, AbstractRequest.Builder<?> request) throws Exception {
        int buffer = Selectable.USE_DEFAULT_BUFFER_SIZE;
        // Closing the client closes this selector.
        try (NetworkClient client = new NetworkClient(this, new ManualMetadataUpdater(), "brokerlab-direct", 1,
                timeoutMs, timeoutMs, buffer, buffer, 2 * timeoutMs, 2L * timeoutMs, 2L * timeoutMs, Time.SYSTEM, true,
                new ApiVersions(), LOG, MetadataRecoveryStrategy.NONE, BootstrapConfiguration.DISABLED, false)) {
            awaitReady(client, node);
            ClientResponse response;
            try {
                response = NetworkClientUtils.sendAndReceive(client, client.newClientRequest(
                    node.idString(), request, Time.SYSTEM.milliseconds(), true, timeoutMs, null), Time.SYSTEM);
            } catch (IOException silent) {
                throw new Unanswered(node);
            }
            return response.responseBody();
        }
    }

    private void awaitReady(NetworkClient client, Node node) throws IOException, TimeoutException {
        try {
            if (!NetworkClientUtils.awaitReady(client, node, Time.SYSTEM, timeoutMs)) {
                throw new TimeoutException(node.host() + ":" + node.port() + " did not answer a new connection");
            }
        } catch (IOException failed) {
            throw accepted ? new ConnectionClosed(node)
                : new IOException("cannot connect to " + node.host() + ":" + node.port());
        }
    }

    /** It blocks, to tell a connection that was never accepted from one that was closed at once. */
    @Override
    protected boolean doConnect(SocketChannel channel, InetSocketAddress address) throws IOException {
        if (source != null) {
            channel.bind(new InetSocketAddress(source, 0));
        }
        channel.configureBlocking(true);
        channel.socket().connect(address, timeoutMs);
        channel.configureBlocking(false);
        accepted = true;
        return true;
    }
}
