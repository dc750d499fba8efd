package brokerlab.agent;

import java.util.concurrent.locks.LockSupport;

/** Microseconds on the lab's clock: this host's monotonic clock plus an offset that the control machine measured. */
public record Clock(long offset) {
    public static final long SECOND = 1_000_000;
    /** Later than any trial, and small enough to add to. */
    public static final long NEVER = 1L << 60;

    public long now() {
        return System.nanoTime() / 1000 + offset;
    }

    /** Returns the time, once it is no earlier than {@code time}. */
    public long sleepUntil(long time) throws InterruptedException {
        long now = now();
        while (now < time) {
            LockSupport.parkNanos(Math.min(time - now, SECOND) * 1000);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            now = now();
        }
        return now;
    }
}
