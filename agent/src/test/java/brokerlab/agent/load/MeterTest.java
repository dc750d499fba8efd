package brokerlab.agent.load;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import brokerlab.agent.Clock;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class MeterTest {
    private static final long OPENS = 10 * Clock.SECOND;
    private static final long CLOSES = 12 * Clock.SECOND;

    private static Meter meter() {
        Timeline timeline = new Timeline();
        timeline.begin(new Pass(0, CLOSES, Clock.NEVER, 0, OPENS, CLOSES));
        return new Meter(timeline);
    }

    static Histogram histogram(Meter meter) {
        byte[] bytes = Base64.getDecoder().decode(Meter.read(List.of(meter)).histogram());
        try {
            return Histogram.decodeFromCompressedByteBuffer(ByteBuffer.wrap(bytes), 0);
        } catch (DataFormatException damaged) {
            throw new AssertionError(damaged);
        }
    }

    @Test
    void throughputCountsWhatArrivesInTheWindow() {
        Meter meter = meter();
        meter.count(OPENS - 1, 1, 10);
        meter.count(OPENS, 2, 20);
        meter.count(CLOSES - 1, 4, 40);
        meter.count(CLOSES, 8, 80);
        Meter.Reading reading = Meter.read(List.of(meter, meter));
        assertEquals(List.of(30L, 2L, 12L, 120L),
            List.of(reading.total(), reading.before(), reading.records(), reading.bytes()));
        assertArrayEquals(new long[] {4, 8}, reading.perSecond());
    }

    @Test
    void latencyCountsWhatWasDueInTheWindowHoweverLate() {
        Meter meter = meter();
        meter.time(OPENS + 5, OPENS - 1);
        meter.time(CLOSES + 3 * Clock.SECOND, CLOSES - 1);
        assertEquals(1, histogram(meter).getTotalCount());
        assertEquals(3e6, histogram(meter).getMaxValue(), 3e3);
        Meter.Reading reading = Meter.read(List.of(meter));
        assertEquals(List.of(1L, OPENS + 5, CLOSES + 3 * Clock.SECOND),
            List.of(reading.timed(), reading.earlierDone(), reading.dueDone()));
    }

    @Test
    void aRecordFromAClockThatIsAheadIsKept() {
        Meter meter = meter();
        meter.time(OPENS, OPENS + 300);
        assertEquals(1, histogram(meter).getCountAtValue(0));
        assertEquals(1, Meter.read(List.of(meter)).early());
    }

    @Test
    void aBatchIsTimedAsItsRecordsWouldBe() {
        Meter together = meter();
        Meter singly = meter();
        long first = OPENS - 100_000;
        together.time(CLOSES + 200_000, first, 10, 220_000);
        for (int record = 0; record < 220_000; record++) {
            singly.time(CLOSES + 200_000, first + record * 10L);
        }
        assertEquals(200_000, histogram(together).getTotalCount());
        for (double percentile : new double[] {1, 50, 99, 100}) {
            double expected = histogram(singly).getValueAtPercentile(percentile);
            assertEquals(expected, histogram(together).getValueAtPercentile(percentile), expected * 0.003);
        }
    }
}
