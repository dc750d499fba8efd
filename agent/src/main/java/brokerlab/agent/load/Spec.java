package brokerlab.agent.load;

import java.util.List;
import java.util.Map;

/**
 * One agent's share of a trial, as brokerlab.trials.shares works it out.
 *
 * @param valueSize the payloads' mean size
 * @param threads that share each producer
 * @param lanes sending threads over all agents
 * @param rate records a second over all agents, or 0 for as many as possible
 * @param stamped whether records carry their due time, for the consumers to take latency from
 * @param draining whether the consumers start behind the producers, and should say when they have caught up
 */
public record Spec(String driver, long clockOffset, List<String> topics, int partitions, Payloads.Recipe payloads,
                   double valueSize, String keys, long keyCount, List<Producer> producers, int threads, int lanes,
                   double rate, boolean stamped, boolean draining, List<Consumer> consumers, int groups,
                   Map<String, String> producerSettings, Map<String, String> consumerSettings) {

    /** {@code index} counts over all agents. */
    public record Producer(int index, List<String> topics) {
    }

    /** It either joins {@code groupId}, or is given {@code slots}: partitions, numbered through all the topics. */
    public record Consumer(int group, String groupId, List<Integer> slots) {
    }

    /** Microseconds between the due times of one lane's records; 0 with no set rate. */
    public double spacing() {
        return rate > 0 ? lanes * 1e6 / rate : 0;
    }

    public int slots() {
        return topics.size() * partitions;
    }
}
