package brokerlab.agent.admin;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.RetriableException;

/** One time limit for all the steps of an admin command. */
final class Deadline {
    private static final long PAUSE_MS = 10;

    private final String what;
    private final int limitMs;
    private final long began = System.nanoTime();

    Deadline(String what, int limitMs) {
        this.what = what;
        this.limitMs = limitMs;
    }

    <T> T get(Future<T> future) throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return future.get(leftMs(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException late) {
            throw expired();
        }
    }

    /** Asks again while the answer is one that passes, such as that a new topic is unknown. */
    <T> T retry(Supplier<Future<T>> ask) throws InterruptedException, ExecutionException, TimeoutException {
        while (true) {
            try {
                return get(ask.get());
            } catch (ExecutionException fault) {
                pauseIfPassing(fault);
            }
        }
    }

    /** Throws {@code fault} unless it is one that passes, and there is time to ask again. */
    void pauseIfPassing(ExecutionException fault) throws InterruptedException, ExecutionException, TimeoutException {
        if (!(fault.getCause() instanceof RetriableException) || leftMs() <= PAUSE_MS) {
            throw fault;
        }
        pause();
    }

    void pause() throws InterruptedException, TimeoutException {
        if (leftMs() <= 0) {
            throw expired();
        }
        Thread.sleep(PAUSE_MS);
    }

    private long leftMs() {
        return limitMs - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
    }

    private TimeoutException expired() {
        return new TimeoutException("Kafka did not answer \"" + what + "\" in " + Math.round(limitMs / 1000.0)
            + " s. Check that the brokers are up, and that their addresses and security settings are right.");
    }
}
