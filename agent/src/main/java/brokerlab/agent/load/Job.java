package brokerlab.agent.load;

import brokerlab.agent.Clock;
import brokerlab.agent.Faults;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** This agent's producers and consumers for one trial: prepared, run through some passes, then read and closed. */
final class Job {
    private static final long CLOSE_SECONDS = 10;

    private final Context context;
    private final List<Writer> writers = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private final List<Future<?>> reading = new ArrayList<>();
    private final ThreadPoolExecutor threads;
    private final Meter unsentTimes;
    private final Pauses pauses = new Pauses();
    private volatile boolean closed;
    private volatile String fault;
    private volatile Usage atStart;
    private volatile Usage.Cost cost;
    private long unsent;

    record Progress(long written, long read, Errors.Summary errors, String fault, List<Reader.Membership> members) {
    }

    /** {@code caughtUp} is when the last reader reached the end of its partitions, if all did. */
    record Result(Meter.Reading written, Meter.Reading read, List<Meter.Reading> groups, long unsent,
                  Errors.Summary errors, Double compressionRatio, Long stored, Long caughtUp, Usage.Cost cost,
                  List<Pauses.Pause> pauses, Map<String, Map<String, String>> settings) {
    }

    Job(Context context) {
        this.context = context;
        unsentTimes = new Meter(context.timeline());
        // Started now and kept to the end: starting 1,000 threads takes time, and a dead one's CPU time is lost.
        int size = context.spec().producers().size() * context.spec().threads() + context.spec().consumers().size() + 2;
        threads = new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        threads.prestartAllCoreThreads();
    }

    void prepare(Map<String, Driver> drivers) throws Exception {
        Driver driver = drivers.get(context.spec().driver());
        for (Spec.Consumer share : context.spec().consumers()) {
            synchronized (this) {
                refuseIfClosed();
                Reader reader = driver.reader().make(context, share);
                readers.add(reader);
                reading.add(threads.submit(() -> read(reader)));
            }
        }
        for (Spec.Producer share : context.spec().producers()) {
            synchronized (this) {
                refuseIfClosed();
                writers.add(driver.writer().make(context, share));
            }
        }
        runAll(writers.stream().map(writer -> task(writer::prepare)).toList());
    }

    /** Returns when all that the pass sent has been acknowledged or has failed. */
    void run(Pass pass) throws Exception {
        context.timeline().begin(pass);
        if (pass.windowStart() < Clock.NEVER) {
            threads.submit(task(this::watchUsage));
            threads.submit(task(() -> pauses.watch(context.clock(), awaitWindow())));
        }
        Spec spec = context.spec();
        List<Schedule> schedules = new ArrayList<>();
        List<Callable<Void>> lanes = new ArrayList<>();
        for (int at = 0; at < writers.size(); at++) {
            Writer writer = writers.get(at);
            for (int thread = 0; thread < spec.threads(); thread++) {
                // Producers take turns before threads do, so that a count splits evenly over the producers.
                int lane = thread * (spec.lanes() / spec.threads()) + spec.producers().get(at).index();
                Schedule schedule =
                    new Schedule(context.timeline()::pass, context.clock(), spec.rate(), lane, spec.lanes());
                schedules.add(schedule);
                int own = thread;
                lanes.add(task(() -> writer.write(schedule, own, lane)));
            }
        }
        runAll(lanes);
        runAll(writers.stream().map(writer -> task(writer::flush)).toList());
        schedules.forEach(schedule -> unsent += schedule.writeOff(unsentTimes));
    }

    boolean postpone(long by) {
        return context.timeline().postpone(context.clock(), by);
    }

    synchronized Progress progress() {
        return new Progress(
            writers.stream().flatMap(writer -> writer.meters().stream()).mapToLong(Meter::total).sum(),
            readers.stream().mapToLong(reader -> reader.meter.total()).sum(),
            context.errors().summary(), fault, readers.stream().map(Reader::membership).toList());
    }

    List<Long> positions() {
        return context.positions().all();
    }

    /** Ends the count of what the load cost, if the window's end has not done so already. */
    synchronized void closeWindow() {
        if (cost == null && atStart != null) {
            cost = Usage.now().since(atStart);
        }
    }

    Result finish() throws Exception {
        closeWindow();
        Double ratio = writers.stream().map(Writer::compressionRatio).filter(Objects::nonNull)
            .mapToDouble(each -> 1 / each).average().stream().mapToObj(mean -> 1 / mean).findAny().orElse(null);
        Long stored = null;
        for (Writer writer : writers) {
            Long own = writer.stored();
            stored = own == null ? stored : Long.valueOf(own + (stored == null ? 0 : stored));
        }
        readers.forEach(Reader::stop);
        for (Future<?> each : reading) {
            each.get(CLOSE_SECONDS, TimeUnit.SECONDS);
        }
        close();
        List<Meter> written = new ArrayList<>(List.of(unsentTimes));
        writers.forEach(writer -> written.addAll(writer.meters()));
        List<Meter.Reading> groups = IntStream.range(0, context.spec().groups())
            .mapToObj(group -> Meter.read(readers.stream()
                .filter(reader -> reader.share.group() == group).map(reader -> reader.meter).toList()))
            .toList();
        Long caughtUp = readers.stream().anyMatch(reader -> reader.caughtUpAt() == 0) ? null
            : Long.valueOf(readers.stream().mapToLong(Reader::caughtUpAt).max().orElse(0));
        return new Result(Meter.read(written), Meter.read(readers.stream().map(reader -> reader.meter).toList()),
            groups, unsent, context.errors().summary(), ratio, stored, caughtUp, cost, pauses.found(), settings());
    }

    synchronized void close() {
        if (!closed) {
            closed = true;
            readers.forEach(Reader::stop);
            threads.shutdownNow();
            writers.forEach(Writer::close);
        }
    }

    private Map<String, Map<String, String>> settings() {
        return Map.of(
            "producer", writers.isEmpty() ? Map.of() : writers.get(0).settings(),
            "consumer", readers.isEmpty() ? Map.of() : readers.get(0).settings(),
            "client_jvm", Usage.jvm());
    }

    private Pass awaitWindow() throws InterruptedException {
        return context.timeline().awaitWindow(context.clock());
    }

    private void watchUsage() throws InterruptedException {
        // The first reading loads classes, which must not happen in the window.
        Usage.now();
        Pass pass = awaitWindow();
        atStart = Usage.now();
        context.clock().sleepUntil(pass.windowEnd());
        closeWindow();
    }

    private void read(Reader reader) {
        try {
            reader.run();
        } catch (Exception | LinkageError failure) {
            if (!reader.stopping()) {
                failure.printStackTrace();
                fault = "A consumer failed: " + Faults.describe(failure);
            }
        }
    }

    private void refuseIfClosed() {
        if (closed) {
            throw new IllegalStateException("The trial was stopped");
        }
    }

    /** Fails as soon as any task does. */
    private void runAll(List<Callable<Void>> tasks) throws Exception {
        CompletionService<Void> finished = new ExecutorCompletionService<>(threads);
        tasks.forEach(finished::submit);
        int left = tasks.size();
        while (left > 0) {
            refuseIfClosed();
            Future<Void> done = finished.poll(1, TimeUnit.SECONDS);
            if (done != null) {
                done.get();
                left--;
            }
        }
    }

    private interface Step {
        void run() throws Exception;
    }

    private static Callable<Void> task(Step step) {
        return () -> {
            step.run();
            return null;
        };
    }
}
