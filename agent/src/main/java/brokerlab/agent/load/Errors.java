package brokerlab.agent.load;

import brokerlab.agent.Faults;
import java.util.Map;
import java.util.TreeMap;

/** Records that failed, by kind of fault. */
public final class Errors {
    private final Map<String, Long> kinds = new TreeMap<>();
    private String first;

    record Summary(Map<String, Long> kinds, String first) {
    }

    public synchronized void add(Throwable fault, long records) {
        kinds.merge(Faults.kind(fault), records, Long::sum);
        if (first == null) {
            first = Faults.describe(fault);
        }
    }

    synchronized Summary summary() {
        return new Summary(new TreeMap<>(kinds), first);
    }
}
