package brokerlab.agent.load;

import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.SplittableRandom;

/** One thread's record keys: 8 bytes each, out of {@code count} different ones. */
public final class Keys {
    /** Odd, so multiplying by it keeps keys distinct while filling all their bytes. */
    private static final long SPREAD = 0x9E3779B97F4A7C15L;

    private final Kind kind;
    private final long count;
    private final double logCount;
    private final SplittableRandom random;
    private final ByteBuffer key = ByteBuffer.allocate(Long.BYTES);
    private long turn;

    private enum Kind { NONE, ROUND_ROBIN, RANDOM, SKEWED }

    public Keys(String kind, long count, int lane) {
        this.kind = Kind.valueOf(kind.toUpperCase(Locale.ROOT));
        this.count = count;
        logCount = Math.log(count + 1.0);
        random = new SplittableRandom(lane);
        turn = lane;
    }

    /** The next key, or null. The array is reused: the producer has copied it by the time that send returns. */
    public byte[] next() {
        return kind == Kind.NONE ? null : key.putLong(0, (nextRank() + 1) * SPREAD).array();
    }

    long nextRank() {
        return switch (kind) {
            case RANDOM -> random.nextLong(count);
            // Close to Zipf's law: the key of rank r comes up in proportion to 1 / r.
            case SKEWED -> Math.min(count, (long) Math.exp(random.nextDouble() * logCount)) - 1;
            default -> turn++ % count;
        };
    }
}
