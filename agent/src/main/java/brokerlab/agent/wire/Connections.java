package brokerlab.agent.wire;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.ByteBufferSend;
import org.apache.kafka.common.network.NetworkReceive;
import org.apache.kafka.common.network.NetworkSend;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * One thread's connections to the brokers. It stands on the official client's lowest layer, which brings TLS and
 * SASL with it, and knows nothing of what the requests say.
 *
 * @param <R> what the owner wants to remember about a request
 */
final class Connections<R> implements AutoCloseable {
    private static final long RECONNECT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Selector selector;
    private final Buffers buffers = new Buffers();
    private final Leaders leaders;
    private final Listener<R> listener;
    private final Map<String, Line<R>> lines = new HashMap<>();
    private final int sendBuffer;
    private final int receiveBuffer;
    private final long timeoutNanos;
    private int correlation;

    interface Listener<R> {
        /** {@code body} is good only during the call, and null for a request that gets no answer. */
        void answered(R request, ByteBuffer body);

        /** The connection broke, and the broker may or may not have acted on the request. */
        void lost(R request);
    }

    private record Pending<R>(R request, int correlation, boolean answerable, long sent) {
    }

    private static final class Line<R> {
        private final Deque<Pending<R>> pending = new ArrayDeque<>();
        private boolean open;
        private boolean writing;
        private long changed = System.nanoTime() - RECONNECT_NANOS;
    }

    Connections(AbstractConfig config, Leaders leaders, Listener<R> listener) {
        this.leaders = leaders;
        this.listener = listener;
        sendBuffer = socketBuffer(config, "send.buffer.bytes");
        receiveBuffer = socketBuffer(config, "receive.buffer.bytes");
        timeoutNanos = TimeUnit.MILLISECONDS.toNanos(config.getInt("request.timeout.ms"));
        LogContext log = new LogContext("[wire] ");
        selector = new Selector(NetworkReceive.UNLIMITED, Selector.NO_IDLE_TIMEOUT_MS, new Metrics(), Time.SYSTEM,
            "wire", Map.of(), false, false, ClientUtils.createChannelBuilder(config, Time.SYSTEM, log), buffers, log);
    }

    /** The client's small fixed defaults would cap a connection. Unless the user chose a size, the kernel does. */
    private static int socketBuffer(AbstractConfig config, String key) {
        return config.originals().containsKey(key) ? config.getInt(key) : Selectable.USE_DEFAULT_BUFFER_SIZE;
    }

    /** Returns when the leaders of all these partitions are connected. */
    void reach(Collection<TopicPartition> partitions) throws IOException, InterruptedException {
        while (partitions.stream().map(leaders::of).filter(node -> node == null || !accepts(node, 1)).count() > 0) {
            poll(5);
        }
    }

    /** Whether a request can go now, with at most {@code inFlight} unanswered. It connects if need be. */
    boolean accepts(Node node, int inFlight) {
        Line<R> line = lines.computeIfAbsent(node.idString(), id -> new Line<>());
        if (!line.open && System.nanoTime() - line.changed >= RECONNECT_NANOS) {
            line.changed = System.nanoTime();
            try {
                InetSocketAddress address = new InetSocketAddress(node.host(), node.port());
                selector.connect(node.idString(), address, sendBuffer, receiveBuffer);
                line.open = true;
            } catch (IOException unreachable) {
                leaders.doubt();
            }
        }
        return line.open && !line.writing && line.pending.size() < inFlight && selector.isChannelReady(node.idString());
    }

    /** The first part starts with room for the size, then a request header; the size and its id are set here. */
    void send(Node node, R request, boolean answerable, ByteBuffer... parts) {
        int size = -Integer.BYTES;
        for (ByteBuffer part : parts) {
            size += part.remaining();
        }
        correlation = correlation + 1 & 0xFFFFFFF;
        parts[0].putInt(0, size).putInt(Requests.CORRELATION, correlation);
        Line<R> line = lines.get(node.idString());
        line.pending.add(new Pending<>(request, correlation, answerable, System.nanoTime()));
        line.writing = true;
        selector.send(new NetworkSend(node.idString(), new ByteBufferSend(parts)));
    }

    void poll(long timeoutMs) throws IOException, InterruptedException {
        selector.poll(timeoutMs);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        for (NetworkSend sent : selector.completedSends()) {
            Line<R> line = lines.get(sent.destinationId());
            line.writing = false;
            if (!line.pending.getLast().answerable()) {
                listener.answered(line.pending.removeLast().request(), null);
            }
        }
        for (NetworkReceive answer : selector.completedReceives()) {
            Pending<R> pending = lines.get(answer.source()).pending.remove();
            if (answer.payload().getInt() != pending.correlation()) {
                throw new IOException("Broker " + answer.source() + " answered out of order");
            }
            listener.answered(pending.request(), answer.payload());
            buffers.release(answer.payload());
        }
        selector.disconnected().forEach((id, state) -> {
            if (state.exception() != null) {
                throw state.exception();
            }
            drop(lines.get(id));
        });
        lines.forEach(this::dropIfSilent);
    }

    private void dropIfSilent(String id, Line<R> line) {
        boolean waiting = line.open && (!line.pending.isEmpty() || !selector.isChannelReady(id));
        long since = line.pending.isEmpty() ? line.changed : line.pending.getFirst().sent();
        if (waiting && System.nanoTime() - since > timeoutNanos) {
            selector.close(id);
            drop(line);
        }
    }

    private void drop(Line<R> line) {
        List<Pending<R>> lost = List.copyOf(line.pending);
        line.pending.clear();
        line.open = false;
        line.writing = false;
        line.changed = System.nanoTime();
        leaders.doubt();
        lost.forEach(pending -> listener.lost(pending.request()));
    }

    void wake() {
        selector.wakeup();
    }

    @Override
    public void close() {
        selector.close();
    }
}
