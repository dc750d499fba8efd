package brokerlab.agent.admin;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.QuorumInfo;

/** The KRaft quorum. {@code caughtUp} has when each voter last had the whole log, on the leader's clock, or -1. */
record Quorum(int leader, Map<Integer, Long> caughtUp) {
    /** By default, a voter calls an election after this long without a fetch. The Python side is BEHIND_MS. */
    private static final long BEHIND_MS = 2000;
    private static final long PAUSE_MS = 100;

    /** {@code behindMs} is null for a voter that has not caught up since the question was asked. */
    record Voter(int id, Long behindMs) {
    }

    static Quorum of(QuorumInfo info) {
        Map<Integer, Long> caughtUp = new TreeMap<>();
        for (var voter : info.voters()) {
            caughtUp.put(voter.replicaId(), voter.lastCaughtUpTimestamp().orElse(-1));
        }
        return new Quorum(info.leaderId(), caughtUp);
    }

    /**
     * Asks until each voter has caught up after the first answer, because one that has just died still looks recent.
     * A live one fetches twice a second. One that does not, or any while the leader changes, counts as never seen.
     */
    static Quorum confirmed(Callable<Quorum> ask) throws Exception {
        Quorum first = ask.call();
        Quorum latest = first;
        long asked = first.now();
        for (long waited = 0; waited < BEHIND_MS && latest.mayYetReach(asked); waited += PAUSE_MS) {
            Thread.sleep(PAUSE_MS);
            latest = ask.call();
        }
        long since = latest.leader == first.leader ? asked : Long.MAX_VALUE;
        Map<Integer, Long> seen = new TreeMap<>(latest.caughtUp);
        seen.replaceAll((id, at) -> at >= since ? at : -1);
        return new Quorum(latest.leader, seen);
    }

    List<Voter> voters() {
        return caughtUp.entrySet().stream()
            .map(each -> new Voter(each.getKey(), each.getValue() < 0 ? null : now() - each.getValue())).toList();
    }

    /** The leader is always caught up, so the latest of these times is its clock's now. */
    private long now() {
        return caughtUp.values().stream().mapToLong(Long::longValue).max().orElse(0);
    }

    private boolean mayYetReach(long moment) {
        return caughtUp.values().stream().anyMatch(at -> at >= 0 && at < moment && now() - at < BEHIND_MS);
    }
}
