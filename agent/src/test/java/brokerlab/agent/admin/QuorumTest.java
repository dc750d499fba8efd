package brokerlab.agent.admin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QuorumTest {
    private static Quorum at(int leader, long one, long two, long three) {
        return new Quorum(leader, Map.of(1, one, 2, two, 3, three));
    }

    /** It fails if it asks more often than there are answers. */
    private static List<Integer> keepingUp(Quorum... answers) throws Exception {
        return Quorum.confirmed(List.of(answers).iterator()::next).voters().stream()
            .filter(voter -> voter.behindMs() != null).map(Quorum.Voter::id).toList();
    }

    @Test
    void votersThatFetchAfterTheQuestionKeepUp() throws Exception {
        assertEquals(List.of(1, 2, 3), keepingUp(at(1, 9000, 8700, 8600), at(1, 9400, 9200, 9100)));
    }

    @Test
    void aControllerIsNotBackOnItsOldProcessesLastFetch() throws Exception {
        assertEquals(List.of(1, 2),
            keepingUp(at(1, 9000, 8700, 8999), at(1, 9400, 9200, 8999), at(1, 11000, 10900, 8999)));
    }

    @Test
    void aVoterThatIsLongGoneOrWasNeverSeenIsNotWaitedFor() throws Exception {
        assertEquals(List.of(1), keepingUp(at(1, 9000, 1000, -1)));
    }

    @Test
    void nobodyKeepsUpWhileTheLeaderChanges() throws Exception {
        assertEquals(List.of(), keepingUp(at(1, 9000, 8700, 8600), at(2, 9400, 9400, 9400)));
    }
}
