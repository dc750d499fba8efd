package brokerlab.agent.load;

import brokerlab.agent.Clock;

/** The pass that a job is in, for all its threads to see. */
public final class Timeline {
    private volatile Pass pass = new Pass(Clock.NEVER, Clock.NEVER, 0, Clock.NEVER, Clock.NEVER, Clock.NEVER);

    public Pass pass() {
        return pass;
    }

    void begin(Pass next) {
        pass = next;
    }
}
