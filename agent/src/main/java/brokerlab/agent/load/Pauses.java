package brokerlab.agent.load;

import brokerlab.agent.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The longest times for which this JVM stood still in a window, whether for a collection, a signal or a starved
 * host. A thread that only sleeps sees them all: it wakes late.
 */
final class Pauses {
    private static final long TICK = 20_000;
    private static final int KEPT = 20;

    private final Queue<Pause> longest = new PriorityQueue<>(Comparator.comparingDouble(Pause::seconds));

    /** {@code start} is in seconds from the window's. */
    record Pause(double start, double seconds) {
    }

    /** Returns when the window closes. */
    void watch(Clock clock, Pass pass) throws InterruptedException {
        long due = pass.windowStart();
        while (due < pass.windowEnd()) {
            long woke = clock.sleepUntil(due);
            if (woke - due > TICK) {
                add(new Pause((due - pass.windowStart()) / 1e6, (woke - due) / 1e6));
            }
            due = woke + TICK;
        }
    }

    synchronized List<Pause> found() {
        return longest.stream().sorted(Comparator.comparingDouble(Pause::start)).toList();
    }

    private synchronized void add(Pause pause) {
        longest.add(pause);
        if (longest.size() > KEPT) {
            longest.remove();
        }
    }
}
