package brokerlab.agent.admin;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Asks Kafka about many things, a few at a time, so that the heap holds only a few answers. The admin client cannot
 * ask for one setting: a topic's answer has them all.
 */
final class Chunks {
    static final int TOPICS = 500;
    // Several brokers work at once, and the next answer is on its way while one is read.
    private static final int IN_FLIGHT = 6;

    interface Taker<K, V> {
        void take(K key, V reply) throws Exception;
    }

    private record Asked<K, V>(List<K> keys, Map<K, V> replies) {
    }

    private Chunks() {
    }

    /** Gives {@code taker} each key's reply, in the keys' order. */
    static <K, V> void each(Collection<K> all, int size, Function<List<K>, Map<K, V>> ask, Taker<K, V> taker)
            throws Exception {
        List<K> keys = List.copyOf(all);
        Deque<Asked<K, V>> waiting = new ArrayDeque<>();
        int from = 0;
        while (from < keys.size() || !waiting.isEmpty()) {
            while (from < keys.size() && waiting.size() < IN_FLIGHT) {
                List<K> chunk = keys.subList(from, Math.min(from + size, keys.size()));
                waiting.add(new Asked<>(chunk, ask.apply(chunk)));
                from += size;
            }
            Asked<K, V> oldest = waiting.remove();
            for (K key : oldest.keys()) {
                taker.take(key, oldest.replies().get(key));
            }
        }
    }

    static void configs(Admin admin, ConfigResource.Type type, Collection<String> names, int timeoutMs,
                        Taker<String, Future<Config>> taker) throws Exception {
        each(names, TOPICS, chunk -> {
            var resources = chunk.stream().map(name -> new ConfigResource(type, name)).toList();
            return admin.describeConfigs(resources, new DescribeConfigsOptions().timeoutMs(timeoutMs)).values()
                .entrySet().stream().collect(Collectors.toMap(reply -> reply.getKey().name(), Map.Entry::getValue));
        }, taker);
    }

    static void logDirs(Admin admin, Collection<Integer> brokers, int timeoutMs,
                        Taker<Integer, KafkaFuture<Map<String, LogDirDescription>>> taker) throws Exception {
        each(brokers, 1,
            chunk -> admin.describeLogDirs(chunk, new DescribeLogDirsOptions().timeoutMs(timeoutMs)).descriptions(),
            taker);
    }
}
