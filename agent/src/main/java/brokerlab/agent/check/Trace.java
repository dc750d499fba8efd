package brokerlab.agent.check;

import brokerlab.agent.Clock;
import brokerlab.agent.load.Meter;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/** One thread's latencies, a histogram for each second of the lab's clock. */
final class Trace {
    private static final long LONGEST = 3600 * Clock.SECOND;

    private final List<Second> seconds = new ArrayList<>();
    private final Histogram latency = new Histogram(1, LONGEST, 2);
    private long ends;

    record Second(long second, String histogram) {
    }

    void add(long now, long due) {
        if (now >= ends) {
            turn();
            ends = (Math.floorDiv(now, Clock.SECOND) + 1) * Clock.SECOND;
        }
        latency.recordValue(Math.max(0, Math.min(now - due, LONGEST)));
    }

    /** Call it once the thread has stopped. */
    List<Second> list() {
        turn();
        return seconds;
    }

    private void turn() {
        if (latency.getTotalCount() > 0) {
            seconds.add(new Second(ends / Clock.SECOND - 1, Meter.encode(latency)));
            latency.reset();
        }
    }
}
