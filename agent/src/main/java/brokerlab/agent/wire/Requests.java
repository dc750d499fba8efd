package brokerlab.agent.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.ObjectSerializationCache;

/** The bytes of requests, in versions that every Kafka from 2.3 to 4 speaks and that allow every codec. */
final class Requests {
    static final short PRODUCE_VERSION = 7;
    static final short FETCH_VERSION = 11;
    /** Where a request's id is, counting from its size. */
    static final int CORRELATION = 8;
    private static final int HEADER_SIZE = 14;
    private static final int PRODUCE_FIELDS_SIZE = 12;
    private static final int PARTITION_FIELDS_SIZE = 8;
    private static final int TOPIC_FIELDS_SIZE = 6;

    private Requests() {
    }

    static ByteBuffer apiVersions() {
        return start(ApiKeys.API_VERSIONS, (short) 0, "brokerlab".getBytes(StandardCharsets.US_ASCII), 0).flip();
    }

    static ByteBuffer fetch(byte[] clientId, FetchRequestData request) {
        ObjectSerializationCache cache = new ObjectSerializationCache();
        ByteBuffer out = start(ApiKeys.FETCH, FETCH_VERSION, clientId, request.size(cache, FETCH_VERSION));
        request.write(new ByteBufferAccessor(out), cache, FETCH_VERSION);
        return out.flip();
    }

    /** Written by hand, since Kafka's own classes need a batch's header and records in one buffer. */
    static ByteBuffer[] produce(byte[] clientId, short acks, int timeoutMs, Collection<Batch> batches) {
        Map<String, List<Batch>> byTopic = new LinkedHashMap<>();
        batches.forEach(batch -> byTopic.computeIfAbsent(batch.partition().topic(), t -> new ArrayList<>()).add(batch));
        int size = PRODUCE_FIELDS_SIZE + batches.size() * (PARTITION_FIELDS_SIZE + Encoded.HEADER_SIZE)
            + byTopic.keySet().stream().mapToInt(topic -> TOPIC_FIELDS_SIZE + topic.length()).sum();
        ByteBuffer out = start(ApiKeys.PRODUCE, PRODUCE_VERSION, clientId, size);
        short noTransaction = -1;
        out.putShort(noTransaction).putShort(acks).putInt(timeoutMs).putInt(byTopic.size());

        List<ByteBuffer> parts = new ArrayList<>();
        long timestamp = System.currentTimeMillis();
        int cut = 0;
        for (Map.Entry<String, List<Batch>> topic : byTopic.entrySet()) {
            out.putShort((short) topic.getKey().length()).put(topic.getKey().getBytes(StandardCharsets.US_ASCII));
            out.putInt(topic.getValue().size());
            for (Batch batch : topic.getValue()) {
                out.putInt(batch.partition().partition()).putInt(batch.encoded().size());
                batch.encoded().writeHeader(out, timestamp, batch.stamp());
                parts.add(out.slice(cut, out.position() - cut));
                parts.add(batch.encoded().body().duplicate());
                cut = out.position();
            }
        }
        return parts.toArray(ByteBuffer[]::new);
    }

    private static ByteBuffer start(ApiKeys api, short version, byte[] clientId, int bodySize) {
        return ByteBuffer.allocate(HEADER_SIZE + clientId.length + bodySize)
            .putInt(0).putShort(api.id).putShort(version).putInt(0).putShort((short) clientId.length).put(clientId);
    }
}
