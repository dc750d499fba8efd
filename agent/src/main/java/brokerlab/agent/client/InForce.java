package brokerlab.agent.client;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** A client's settings as Kafka resolved them, defaults and side effects included. Passwords come out hidden. */
public final class InForce {
    private InForce() {
    }

    public static Map<String, String> of(AbstractConfig config, Collection<String> asked, List<String> always) {
        Map<String, ?> values = config.values();
        Map<String, String> shown = new TreeMap<>();
        Stream.concat(asked.stream(), always.stream())
            .filter(key -> values.get(key) != null)
            .forEach(key -> shown.put(key, ConfigDef.convertToString(values.get(key), config.typeOf(key))));
        shown.computeIfPresent("acks", (key, acks) -> "-1".equals(acks) ? "all" : acks);
        return shown;
    }
}
