package brokerlab.agent.load;

import brokerlab.agent.Clock;
import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The commands that run a job, one job at a time. Their Python side is brokerlab.trials.job. */
public final class LoadCommands {
    private final Environment env;
    private final Map<String, Driver> drivers;
    private final Payloads payloads = new Payloads();
    private volatile Job job;

    private record Delay(long by) {
    }

    public LoadCommands(Environment env, Map<String, Driver> drivers) {
        this.env = env;
        this.drivers = drivers;
    }

    public void addTo(Commands commands) {
        commands.addAction("create", Spec.class, this::create);
        commands.addAction("prepare", Object.class, none -> job.prepare(drivers));
        commands.addAction("run", Pass.class, pass -> job.run(pass));
        commands.addAction("close_window", Object.class, none -> job.closeWindow());
        commands.addAction("abandon", Object.class, none -> abandon());
        commands.add("postpone", Delay.class, delay -> job.postpone(delay.by()));
        commands.add("progress", () -> job.progress());
        commands.add("positions", () -> job.positions());
        commands.add("finish", () -> job.finish());
    }

    private synchronized void create(Spec spec) {
        abandon();
        // Every trial starts on a clean heap, and the last one's direct buffers are given back.
        System.gc();
        byte[][] pool = spec.producers().isEmpty() ? null : payloads.pool(spec.payloads());
        job = new Job(new Context(env, spec, new Clock(spec.clockOffset()), new Timeline(), pool, new Errors(),
            new Positions(spec), new ConcurrentHashMap<>()));
    }

    private synchronized void abandon() {
        if (job != null) {
            job.close();
            job = null;
        }
    }
}
