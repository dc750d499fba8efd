package brokerlab.agent.load;

import brokerlab.agent.Clock;

/**
 * When one sending thread's records are due. Over all agents, record k is due at start + k / rate, and the
 * lanes take turns: so rates and counts split exactly, and the lanes do not send in bursts together.
 */
public final class Schedule {
    /** How long after the end a lane that fell behind may go on sending what was due before it. */
    static final long GRACE = Clock.SECOND;
    private static final int UNSENT_STEPS = 2000;

    private final Pass pass;
    private final Clock clock;
    private final double interval;
    private final int turn;
    private final long stride;
    private final long limit;
    private long index;
    private long due;
    private int count;
    private long gaveUp;

    /** Each turn takes {@code turn} records, which are all due with the first. */
    public Schedule(Pass pass, Clock clock, double rate, int lane, int lanes, int turn) {
        this.pass = pass;
        this.clock = clock;
        this.turn = turn;
        interval = rate > 0 ? Clock.SECOND / rate : 0;
        stride = (long) lanes * turn;
        index = (long) lane * turn;
        limit = rate > 0 ? Math.min(pass.records(), dueBefore(pass.stop())) : pass.records();
    }

    /** Waits for the next turn, and says whether there is one. */
    public boolean next() throws InterruptedException {
        if (index >= limit) {
            return false;
        }
        if (interval > 0) {
            due = dueAt(index);
            long now = clock.sleepUntil(due);
            if (now >= pass.stop() + GRACE) {
                gaveUp = now;
                return false;
            }
        } else {
            due = clock.sleepUntil(pass.start());
            if (due >= pass.stop()) {
                return false;
            }
        }
        count = (int) Math.min(turn, limit - index);
        index += stride;
        return true;
    }

    /** When the next turn comes, for a sender that has other things to do until then. */
    public long nextDue() {
        return index >= limit ? 0 : dueAt(index);
    }

    /** When this turn's records were due. With no set rate, that is when the turn was taken. */
    public long due() {
        return due;
    }

    /** The records in this turn: fewer than usual only in the last of a pass. */
    public int count() {
        return count;
    }

    /**
     * Counts the records that were due in the window and never sent. They go into the histogram with the time
     * that they had waited, since leaving out the worst cases would flatter the percentiles.
     */
    long writeOff(Meter meter) {
        if (gaveUp == 0 || pass.windowStart() >= pass.stop()) {
            return 0;
        }
        long first = index + turnsBefore(dueBefore(pass.windowStart()), index) * stride;
        long turns = turnsBefore(limit, first);
        long step = Math.max(1, turns / UNSENT_STEPS);
        long unsent = 0;
        for (long done = 0; done < turns; done += step) {
            long taken = Math.min(step, turns - done);
            long last = first + (done + taken - 1) * stride;
            long records = (taken - 1) * turn + Math.min(turn, limit - last);
            meter.time(gaveUp, dueAt(last), records);
            unsent += records;
        }
        return unsent;
    }

    private long turnsBefore(long end, long from) {
        return Math.max(0, (end - from + stride - 1) / stride);
    }

    private long dueAt(long record) {
        return pass.start() + (long) (record * interval);
    }

    /** How many records, over all lanes, are due before {@code time}. */
    private long dueBefore(long time) {
        return (long) Math.min(Math.ceil((time - pass.start()) / interval - 1e-6), Clock.NEVER);
    }
}
