package brokerlab.agent.logging;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** One logger that writes to one file, as an application would set it up. */
public interface Log {
    String PATTERN = "%d %p [%t] %c - %m%n";

    /** {@code lineSize} is the mean length of the messages to come. */
    interface Opener {
        Log open(Path file, double lineSize) throws IOException;
    }

    void info(String message);

    /** Returns when every line has been handed to the kernel. Like Kafka, it does not wait for the disk. */
    void flush() throws InterruptedException;

    void close();

    Map<String, String> settings();
}
