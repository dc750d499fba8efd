package brokerlab.agent.check;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A set of numbers, kept as runs, so that its size follows the gaps between them and not their count. */
final class Ranges {
    /** Each run is {first, one past the last}, under its first number. */
    private final TreeMap<Long, long[]> runs = new TreeMap<>();
    /** The run that grew last, and where the next one begins. Most numbers just lengthen it. */
    private long[] latest;
    private long following;

    /** Returns whether the number is new. */
    boolean add(long number) {
        if (latest != null && number == latest[1] && number + 1 < following) {
            latest[1]++;
            return true;
        }
        Map.Entry<Long, long[]> below = runs.floorEntry(number);
        if (below != null && number < below.getValue()[1]) {
            return false;
        }
        if (below != null && number == below.getValue()[1]) {
            latest = below.getValue();
        } else {
            latest = new long[] {number, number};
            runs.put(number, latest);
        }
        long[] above = runs.remove(number + 1);
        latest[1] = above == null ? number + 1 : above[1];
        Long next = runs.higherKey(number);
        following = next == null ? Long.MAX_VALUE : next;
        return true;
    }

    List<long[]> list() {
        return runs.values().stream().map(long[]::clone).toList();
    }
}
