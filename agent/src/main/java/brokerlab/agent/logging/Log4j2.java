package brokerlab.agent.logging;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.async.AsyncLoggerContext;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.logging.log4j.core.jmx.RingBufferAdmin;

/** Log4j 2. Synchronous, it flushes every line; with asynchronous loggers, whenever their queue runs empty. */
public final class Log4j2 implements Log {
    private static final int DEFAULT_SLOTS = 256 * 1024;
    private static final int FEWEST_SLOTS = 128;
    private static final double MOST_QUEUED_BYTES = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 6);

    private final LoggerContext context;
    private final Logger logger;
    private final RingBufferAdmin queue;

    private Log4j2(LoggerContext context, Path file) {
        this.context = context;
        var builder = ConfigurationBuilderFactory.newConfigurationBuilder().setShutdownHook("disable");
        builder.setLoggerContext(context);
        builder.add(builder.newAppender("file", "RandomAccessFile")
            .addAttribute("fileName", file.toString())
            .addAttribute("immediateFlush", !(context instanceof AsyncLoggerContext))
            .add(builder.newLayout("PatternLayout").addAttribute("pattern", PATTERN)));
        builder.add(builder.newRootLogger(Level.INFO, false).add(builder.newAppenderRef("file")));
        context.start(builder.build(false));
        logger = context.getLogger("brokerlab");
        queue = context instanceof AsyncLoggerContext async ? async.createRingBufferAdmin() : null;
    }

    public static Log synchronous(Path file, double lineSize) {
        return new Log4j2(new LoggerContext(file.getFileName().toString()), file);
    }

    public static Log asynchronous(Path file, double lineSize) {
        // Each slot holds a copy of its line, so the default number of them would not fit any heap with long lines.
        int slots = Integer.highestOneBit((int) Math.min(DEFAULT_SLOTS, MOST_QUEUED_BYTES / (lineSize + 1)));
        System.setProperty("log4j2.asyncLoggerRingBufferSize", String.valueOf(Math.max(FEWEST_SLOTS, slots)));
        return new Log4j2(new AsyncLoggerContext(file.getFileName().toString()), file);
    }

    @Override
    public void info(String message) {
        logger.info(message);
    }

    @Override
    public void flush() throws InterruptedException {
        while (queue != null && queue.getRemainingCapacity() < queue.getBufferSize()) {
            Thread.sleep(1);
        }
    }

    @Override
    public void close() {
        context.stop(1, TimeUnit.SECONDS);
    }

    @Override
    public Map<String, String> settings() {
        return queue == null ? Map.of("pattern", PATTERN, "immediateFlush", "true")
            : Map.of("pattern", PATTERN, "immediateFlush", "false", "ringBufferSize", "" + queue.getBufferSize());
    }
}
