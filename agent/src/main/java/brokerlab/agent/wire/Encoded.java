package brokerlab.agent.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * A record batch encoded in advance. Its records lie in a direct buffer that never changes, and that any number
 * of requests may share; only the header is written afresh.
 *
 * @param valueBytes of the records' values, before compression
 * @param plainSize of the whole batch, had it not been compressed
 */
record Encoded(int count, long valueBytes, int plainSize, byte[] header, ByteBuffer body, int bodyCrc, int bodyShift) {
    // Where things are in a batch's header, in version 2 of Kafka's record format.
    static final int LENGTH = 8;
    static final int AFTER_LENGTH = 12;
    static final int CRC = 17;
    static final int AFTER_CRC = 21;
    static final int LAST_OFFSET_DELTA = 23;
    static final int FIRST_TIMESTAMP = 27;
    static final int MAX_TIMESTAMP = 35;
    static final int PRODUCER_ID = 43;
    static final int SEQUENCE = 53;
    static final int COUNT = 57;
    static final int HEADER_SIZE = 61;
    static final int UNSTAMPED = -1;

    static Encoded of(byte[][] payloads, long from, int count, Compression compression) {
        SimpleRecord[] records = new SimpleRecord[count];
        long valueBytes = 0;
        for (int at = 0; at < count; at++) {
            byte[] value = payloads[(int) ((from + at) % payloads.length)];
            records[at] = new SimpleRecord(0, value);
            valueBytes += value.length;
        }
        ByteBuffer whole = MemoryRecords.withRecords(compression, records).buffer();
        byte[] header = new byte[HEADER_SIZE];
        whole.get(header);
        ByteBuffer body = ByteBuffer.allocateDirect(whole.remaining()).put(whole).flip();
        int plainSize = DefaultRecordBatch.sizeInBytes(Arrays.asList(records));
        return new Encoded(count, valueBytes, plainSize, header, body, Crc.of(body), Crc.shift(body.remaining()));
    }

    /**
     * A due time, cut to fit a batch's sequence number. Brokers ignore that field when there is no producer id,
     * and a reader finds it without decoding any record.
     */
    static int stamp(long due) {
        return (int) due & Integer.MAX_VALUE;
    }

    /** The time that a stamp stands for, if it is at most 34 minutes before {@code now} or 1 minute after. */
    static long unstamp(int stamp, long now) {
        long latest = now + 60_000_000;
        return latest - (latest - stamp & Integer.MAX_VALUE);
    }

    int size() {
        return HEADER_SIZE + body.remaining();
    }

    void writeHeader(ByteBuffer out, long timestamp, int stamp) {
        int at = out.position();
        out.put(header).putLong(at + FIRST_TIMESTAMP, timestamp).putLong(at + MAX_TIMESTAMP, timestamp);
        out.putInt(at + SEQUENCE, stamp);
        out.putInt(at + CRC, Crc.join(Crc.of(out.slice(at + AFTER_CRC, HEADER_SIZE - AFTER_CRC)), bodyCrc, bodyShift));
    }
}
