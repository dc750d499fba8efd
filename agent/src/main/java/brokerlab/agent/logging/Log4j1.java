package brokerlab.agent.logging;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.log4j.FileAppender;
import org.apache.log4j.Hierarchy;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.spi.RootLogger;

/** Log4j 1, in its maintained form reload4j, with its default of a flush after every line. */
public final class Log4j1 implements Log {
    private final Logger logger = new Hierarchy(new RootLogger(Level.INFO)).getLogger("brokerlab");
    private final FileAppender appender;

    public Log4j1(Path file, double lineSize) throws IOException {
        appender = new FileAppender(new PatternLayout(PATTERN), file.toString());
        logger.addAppender(appender);
    }

    @Override
    public void info(String message) {
        logger.info(message);
    }

    @Override
    public void flush() {
        // Every line is flushed as it is logged.
    }

    @Override
    public void close() {
        appender.close();
    }

    @Override
    public Map<String, String> settings() {
        return Map.of("pattern", PATTERN, "immediateFlush", String.valueOf(appender.getImmediateFlush()));
    }
}
