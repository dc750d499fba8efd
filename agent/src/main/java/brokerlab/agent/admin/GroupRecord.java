package brokerlab.agent.admin;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.protocol.ByteBufferAccessor;

/** Reads the record that a coordinator writes to __consumer_offsets when a classic group has rebalanced. */
final class GroupRecord {
    private static final short KEY_TYPE = 2;
    private static final short FIRST_FLEXIBLE = 4;

    private final ByteBuffer bytes;
    private final short version;

    private GroupRecord(byte[] value) {
        bytes = ByteBuffer.wrap(value);
        version = bytes.getShort();
    }

    /** Empty for every other kind of record, such as a commit. */
    static Optional<String> group(byte[] key) {
        int head = 2 * Short.BYTES;
        if (key == null || key.length < head || ByteBuffer.wrap(key).getShort() != KEY_TYPE) {
            return Optional.empty();
        }
        return Optional.of(new String(key, head, key.length - head, StandardCharsets.UTF_8));
    }

    /** By member id, in milliseconds. Empty for a tombstone, or a layout that is not known here. */
    static Map<String, Integer> sessionTimeouts(byte[] value) {
        try {
            return value == null ? Map.of() : new GroupRecord(value).members();
        } catch (BufferUnderflowException | IllegalArgumentException | IndexOutOfBoundsException unreadable) {
            return Map.of();
        }
    }

    private Map<String, Integer> members() {
        if (version < 0 || version > FIRST_FLEXIBLE) {
            return Map.of();
        }
        text(); // protocol type
        skip(Integer.BYTES); // generation
        text(); // protocol
        text(); // leader
        skip(version >= 2 ? Long.BYTES : 0); // when its state last changed
        Map<String, Integer> timeouts = new HashMap<>();
        for (int left = length(); left > 0; left--) {
            String member = text();
            if (version >= 3) {
                text(); // instance id
            }
            text(); // client id
            text(); // client host
            skip(version >= 1 ? Integer.BYTES : 0); // rebalance timeout
            timeouts.put(member, bytes.getInt());
            skip(length()); // subscription
            skip(length()); // assignment
            skipTags();
        }
        return timeouts;
    }

    private String text() {
        int length = Math.max(0, version >= FIRST_FLEXIBLE ? length() : bytes.getShort());
        String text = new String(bytes.array(), bytes.position(), length, StandardCharsets.UTF_8);
        skip(length);
        return text;
    }

    private int length() {
        return version >= FIRST_FLEXIBLE ? varint() - 1 : bytes.getInt();
    }

    private int varint() {
        return new ByteBufferAccessor(bytes).readUnsignedVarint();
    }

    private void skipTags() {
        for (int left = version >= FIRST_FLEXIBLE ? varint() : 0; left > 0; left--) {
            varint();
            skip(varint());
        }
    }

    private void skip(int count) {
        bytes.position(bytes.position() + Math.max(0, count));
    }
}
