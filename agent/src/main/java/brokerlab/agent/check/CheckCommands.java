package brokerlab.agent.check;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import brokerlab.agent.load.Payloads;

/** The commands of a load whose every record is accounted for. Their Python side is brokerlab.drills.checked. */
public final class CheckCommands {
    private final Environment env;
    private volatile CheckedLoad load;

    public CheckCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.addAction("check_connect", Workload.class, this::connect);
        commands.addAction("check_write", CheckedLoad.Order.class, order -> load.write(order));
        commands.addAction("check_stop", Object.class, none -> load.stopWriting());
        commands.addAction("check_abandon", Object.class, none -> abandon());
        commands.addAction("check_handover", Handover.class, handover -> handover.run(env));
        commands.add("check_progress", () -> load.progress());
        commands.add("check_finish", () -> load.finish());
        commands.add("check_audit", Audit.class, audit -> audit.run(env));
    }

    private void connect(Workload workload) {
        abandon();
        load = new CheckedLoad(workload);
        load.connect(env, Payloads.make(workload.payloads()));
    }

    private void abandon() {
        if (load != null) {
            load.close();
            load = null;
        }
    }
}
