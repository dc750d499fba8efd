package brokerlab.agent.load;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import brokerlab.agent.Clock;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final long START = 5 * Clock.SECOND;
    private static final long OPENS = START + Clock.SECOND;
    private static final long STOP = START + 3 * Clock.SECOND;
    private static final Pass TIMED = new Pass(START, STOP, Clock.NEVER, START, OPENS, STOP);

    @ParameterizedTest
    @CsvSource({"1000, 1", "1000, 7", "333, 4", "1, 5", "30000, 1000"})
    void theLanesTogetherSendEachRecordOnceAtEvenIntervals(int rate, int lanes) {
        List<Long> times = new ArrayList<>();
        for (int lane = 0; lane < lanes; lane++) {
            Schedule schedule = new Schedule(TIMED, null, rate, lane, lanes);
            while (!schedule.isOver(START)) {
                assertEquals(0, schedule.waiting(schedule.nextDue() - 1));
                times.add(schedule.take(1, START));
            }
        }
        times.sort(null);
        assertEquals(3 * rate, times.size());
        for (int record = 0; record < times.size(); record++) {
            assertEquals(START + record * 1e6 / rate, times.get(record), 1.0);
        }
    }

    @Test
    void aWindowThatIsPutOffKeepsItsLengthAndTheLoadGoesOn() {
        Clock justStarted = new Clock(START - new Clock(0).now());
        Timeline timeline = new Timeline();
        assertFalse(timeline.postpone(justStarted, Clock.SECOND));
        timeline.begin(new Pass(START, STOP + 60 * Clock.SECOND, Clock.NEVER, START, OPENS + 60 * Clock.SECOND,
            STOP + 60 * Clock.SECOND));
        Schedule schedule = new Schedule(timeline::pass, null, 1000, 0, 1);
        assertTrue(timeline.postpone(justStarted, Clock.SECOND));
        assertFalse(schedule.isOver(START));
        assertEquals(64_000, schedule.left());
        assertEquals(STOP - OPENS, timeline.pass().windowEnd() - timeline.pass().windowStart());
        assertFalse(timeline.postpone(new Clock(justStarted.offset() + 62 * Clock.SECOND), Clock.SECOND));
    }

    @ParameterizedTest
    @CsvSource({"1000003, 7, 0", "3, 8, 0", "1000003, 7, 0.001"})
    void aCountSplitsExactly(long records, int lanes, double rate) {
        Pass pass = new Pass(START, Clock.NEVER, records, START, START, Clock.NEVER);
        long sum = 0;
        for (int lane = 0; lane < lanes; lane++) {
            sum += new Schedule(pass, null, rate, lane, lanes).left();
        }
        assertEquals(records, sum);
    }

    @Test
    void aLateRecordKeepsItsDueTime() {
        Schedule schedule = new Schedule(TIMED, null, 1000, 0, 1);
        assertEquals(2001, schedule.waiting(START + 2 * Clock.SECOND));
        assertEquals(START, schedule.take(1, START + 2 * Clock.SECOND));
    }

    @Test
    void recordsNeverSentAreCountedIfTheyWereDueInTheWindow() {
        Timeline timeline = new Timeline();
        timeline.begin(TIMED);
        Meter meter = new Meter(timeline);
        Schedule schedule = new Schedule(TIMED, null, 1000, 0, 1);
        schedule.take(500, START);
        assertFalse(schedule.isOver(STOP));
        assertTrue(schedule.isOver(STOP + Schedule.GRACE));
        assertEquals(2000, schedule.writeOff(meter));
        assertEquals(2000, MeterTest.histogram(meter).getTotalCount());
        assertEquals(2e6, MeterTest.histogram(meter).getValueAtPercentile(50), 1e4);
    }
}
