package brokerlab.agent.check;

import java.util.ArrayList;
import java.util.List;

/** The intervals in which records kept coming. What lies between two of them is a pause. */
final class ActiveIntervals {
    /** Shorter silences are not kept. The Python side is brokerlab.drills.figures.SHORTEST_PAUSE. */
    private static final long SHORTEST_PAUSE_US = 100_000;

    private final List<long[]> intervals = new ArrayList<>();
    private long[] latest;

    void add(long now) {
        if (latest == null || now - latest[1] > SHORTEST_PAUSE_US) {
            latest = new long[] {now, now};
            intervals.add(latest);
        } else if (now > latest[1]) {
            latest[1] = now;
        }
    }

    List<long[]> list() {
        return intervals;
    }
}
