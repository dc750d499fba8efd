package brokerlab.agent.load;

/**
 * One spell of load. Times are on the lab's clock.
 *
 * @param start when the first record is due
 * @param stop no record is due from here on
 * @param records how many to send over all agents, at most
 * @param readFrom when the consumers start
 */
public record Pass(long start, long stop, long records, long readFrom, long windowStart, long windowEnd) {
    boolean measures(long time) {
        return time >= windowStart && time < windowEnd;
    }
}
