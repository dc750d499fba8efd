package brokerlab.agent.program;

import brokerlab.agent.Clock;
import brokerlab.agent.load.Usage;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A child process, whose output is kept with the time of each line until it is asked for. */
final class Program {
    /** Becomes the program, and leaves a watcher that kills it when its stdin closes: so it never outlives us. */
    private static final String TETHER =
        "exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec \"$@\" 3<&- </dev/null";
    private static final int MOST_LINES = 20_000;

    private final Process process;
    private final Clock clock;
    private List<Line> lines = new ArrayList<>();
    private double cpuSeconds;
    private Integer status;

    /** {@code cpuSeconds} is what the process had used when the line came. */
    record Line(long at, double cpuSeconds, String text) {
    }

    /** {@code status} is null until the process has exited and all its output is here. */
    record Report(long at, List<Line> lines, Integer status, Map<String, Double> threadSeconds, Long rssBytes,
                  int cores) {
    }

    Program(List<String> argv, Path folder, Clock clock) throws IOException {
        this.clock = clock;
        List<String> tethered = new ArrayList<>(List.of("/bin/sh", "-c", TETHER, "sh"));
        tethered.addAll(argv);
        process = new ProcessBuilder(tethered).directory(folder.toFile()).redirectErrorStream(true).start();
        new Thread(this::listen, "output of " + process.pid()).start();
    }

    synchronized Report report() {
        List<Line> fresh = lines;
        lines = new ArrayList<>();
        return new Report(clock.now(), fresh, status, threadSeconds(), Usage.rssBytes(process.pid()),
            Runtime.getRuntime().availableProcessors());
    }

    void kill() throws InterruptedException {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().waitFor();
    }

    private void listen() {
        try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
            for (String text = output.readLine(); text != null; text = output.readLine()) {
                keep(clock.now(), text);
            }
        } catch (IOException killed) {
            // Its pipes close with it.
        }
        int code = process.onExit().join().exitValue();
        synchronized (this) {
            status = code;
        }
    }

    private synchronized void keep(long at, String text) {
        double used = process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
        cpuSeconds = Math.max(cpuSeconds, used);
        // A tool may print a stack trace for every failed record.
        if (lines.size() < MOST_LINES) {
            lines.add(new Line(at, cpuSeconds, text));
        }
    }

    /** Empty where there is no /proc. */
    private Map<String, Double> threadSeconds() {
        Map<String, Double> seconds = new HashMap<>();
        File[] threads = new File("/proc/" + process.pid() + "/task").listFiles();
        for (File thread : threads == null ? new File[0] : threads) {
            try {
                String nanos = Files.readString(thread.toPath().resolve("schedstat")).split(" ")[0];
                seconds.put(thread.getName(), Long.parseLong(nanos) / 1e9);
            } catch (IOException ended) {
                // A thread may end between the listing and the reading.
            }
        }
        return seconds;
    }
}
