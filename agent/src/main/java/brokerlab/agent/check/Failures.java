package brokerlab.agent.check;

import brokerlab.agent.Clock;
import brokerlab.agent.Faults;
import java.util.Map;
import java.util.TreeMap;

/** The errors that clients were given, by kind and by the second of the lab's clock. */
final class Failures {
    private final Map<String, Long> kinds = new TreeMap<>();
    private final Map<Long, Long> seconds = new TreeMap<>();

    record Result(Map<String, Long> kinds, Map<Long, Long> seconds) {
    }

    synchronized void add(long now, Throwable fault) {
        kinds.merge(Faults.kind(fault), 1L, Long::sum);
        seconds.merge(Math.floorDiv(now, Clock.SECOND), 1L, Long::sum);
    }

    synchronized Result result() {
        return new Result(new TreeMap<>(kinds), new TreeMap<>(seconds));
    }
}
