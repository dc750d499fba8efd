package brokerlab.agent.logging;

import brokerlab.agent.Environment;
import brokerlab.agent.load.Context;
import brokerlab.agent.load.Meter;
import brokerlab.agent.load.Schedule;
import brokerlab.agent.load.Spec;
import brokerlab.agent.load.Writer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A "producer" of the logging drivers: one logger and its file, shared by the threads. */
public final class LogWriter implements Writer {
    private static final long RESERVE_BYTES = 1L << 30;
    private static final long SPACE_CHECK_US = 50_000;

    private final Context context;
    private final Path file;
    private final Log log;
    private final String[] messages;
    private final List<Meter> meters;
    private final AtomicLong nextSpaceCheck = new AtomicLong(Long.MIN_VALUE);

    public LogWriter(Context context, Spec.Producer share, Log.Opener opener) throws IOException {
        this.context = context;
        boolean usersOwn = context.spec().payloads().lines() != null;
        messages = context.shared(String[].class,
            () -> Arrays.stream(context.payloads()).map(value -> text(value, usersOwn)).toArray(String[]::new));
        meters = Stream.generate(() -> new Meter(context.timeline())).limit(context.spec().threads()).toList();
        file = Files.createTempFile(context.env().scratch(), "producer-" + share.index() + "-", ".log");
        log = opener.open(file, context.spec().valueSize());
    }

    private static String text(byte[] value, boolean usersOwn) {
        if (usersOwn) {
            return new String(value, StandardCharsets.UTF_8).replace('\n', ' ');
        }
        char[] letters = new char[value.length];
        for (int at = 0; at < value.length; at++) {
            letters[at] = (char) ('a' + (value[at] & 0xF));
        }
        return new String(letters);
    }

    @Override
    public void prepare() throws IOException {
        checkSpace();
    }

    @Override
    public void write(Schedule schedule, int thread, int lane) throws InterruptedException, IOException {
        Meter meter = meters.get(thread);
        byte[][] payloads = context.payloads();
        int at = lane % messages.length;
        while (schedule.next()) {
            log.info(messages[at]);
            long now = context.clock().now();
            meter.count(now, 1, payloads[at].length);
            at = at + 1 == messages.length ? 0 : at + 1;
            long check = nextSpaceCheck.get();
            if (now >= check && nextSpaceCheck.compareAndSet(check, now + SPACE_CHECK_US)) {
                checkSpace();
            }
        }
    }

    private void checkSpace() throws IOException {
        long free = file.toFile().getUsableSpace();
        if (free < Math.min(RESERVE_BYTES, file.toFile().getTotalSpace() / 10)) {
            throw new IOException("The disk under " + file.getParent() + " is nearly full, with " + (free >> 20)
                + " MiB free. Free some space, or log fewer records.");
        }
    }

    @Override
    public void flush() throws InterruptedException {
        log.flush();
        // The window closes on the last thing counted, and that must be the flush.
        meters.get(0).count(context.clock().now(), 0, 0);
    }

    @Override
    public void close() {
        log.close();
        Environment.remove(file.toFile());
    }

    @Override
    public List<Meter> meters() {
        return meters;
    }

    @Override
    public Map<String, String> settings() {
        return log.settings();
    }

    /** Counted before the logger is closed, so that lines which only closing would flush are found missing. */
    @Override
    public Long stored() throws IOException {
        long lines = 0;
        byte[] chunk = new byte[1 << 16];
        try (InputStream in = Files.newInputStream(file)) {
            for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
                for (int at = 0; at < length; at++) {
                    lines += chunk[at] == '\n' ? 1 : 0;
                }
            }
        }
        return lines;
    }
}
