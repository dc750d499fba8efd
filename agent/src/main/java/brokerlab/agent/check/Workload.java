package brokerlab.agent.check;

import brokerlab.agent.load.Payloads;
import java.util.List;
import java.util.Map;

/**
 * One agent's share of a checked load.
 *
 * @param producers over all agents
 * @param ownProducers the numbers of those that run here
 * @param consumers that run here, all in the group that {@code consumerSettings} names
 */
record Workload(long clockOffset, String topic, int partitions, Payloads.Recipe payloads, int producers,
                List<Integer> ownProducers, int consumers, Map<String, String> producerSettings,
                Map<String, String> consumerSettings) {
}
