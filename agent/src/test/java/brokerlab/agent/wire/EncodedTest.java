package brokerlab.agent.wire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.requests.RequestHeader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodedTest {
    private static byte[][] payloads() {
        byte[][] values = new byte[4000][100];
        Random random = new Random(1);
        for (byte[] value : values) {
            for (int at = 0; at < 50; at++) {
                value[at] = (byte) random.nextInt();
            }
        }
        return values;
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void kafkasOwnParserAcceptsARequest(String codec) {
        byte[][] payloads = payloads();
        Encoded encoded = Encoded.of(payloads, 0, 37, Compression.of(codec).build());
        List<Batch> batches = List
            .of(new TopicPartition("a", 0), new TopicPartition("b", 4), new TopicPartition("a", 2))
            .stream().map(partition -> new Batch(partition, encoded, 0, 0, 99)).toList();
        long before = System.currentTimeMillis();
        ByteBuffer whole = ByteBuffer.allocate(1 << 16);
        List.of(Requests.produce(new byte[] {'x'}, (short) -1, 500, batches)).forEach(whole::put);

        RequestHeader header = RequestHeader.parse(whole.flip().position(Integer.BYTES));
        ProduceRequestData request = new ProduceRequestData(new ByteBufferAccessor(whole), header.apiVersion());
        assertEquals(0, whole.remaining());
        int records = 0;
        for (var topic : request.topicData()) {
            for (var partition : topic.partitionData()) {
                RecordBatch batch = ((MemoryRecords) partition.records()).batches().iterator().next();
                batch.ensureValid();
                for (Record record : batch) {
                    assertEquals(ByteBuffer.wrap(payloads[(int) record.offset()]), record.value());
                    assertTrue(record.timestamp() >= before && record.timestamp() == batch.maxTimestamp());
                    records++;
                }
            }
        }
        assertEquals(3 * 37, records);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "lz4", "zstd"})
    void aFullBatchIsAboutBatchSizeAfterCompression(String codec) {
        Batches batches = new Batches(payloads(), 100, 65_536, Compression.of(codec).build());
        assertEquals(65_536, batches.upTo(Long.MAX_VALUE, 0).size(), 2000);
        assertEquals(4, batches.upTo(7, 0).count());
    }

    @Test
    void aStampSurvivesItsWrapAndAClockThatIsBehind() {
        long due = (5L << 31) - 10;
        assertEquals(due, Encoded.unstamp(Encoded.stamp(due), due + 1_500_000_000));
        assertEquals(due, Encoded.unstamp(Encoded.stamp(due), due - 2000));
    }
}
