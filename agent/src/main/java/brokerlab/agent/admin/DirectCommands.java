package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.DescribeConfigsRequest;
import org.apache.kafka.common.requests.DescribeConfigsResponse;
import org.apache.kafka.common.requests.DescribeQuorumRequest;
import org.apache.kafka.common.requests.DescribeQuorumResponse;
import org.apache.kafka.common.requests.IncrementalAlterConfigsRequest;
import org.apache.kafka.common.requests.IncrementalAlterConfigsResponse;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.MetadataResponse;

/**
 * Admin calls that go to one named node. A rollback needs them for a node that turns the admin client away, and a drill
 * to keep clear of a frozen one. They answer as their namesakes in {@link AdminCommands} do. The Python sides are
 * brokerlab.production.lockout and brokerlab.cluster.health.
 */
final class DirectCommands {
    private final Environment env;

    private record Ask(int timeoutMs, String host, int port, String source, String name, Map<String, String> settings,
                       boolean validateOnly, boolean kraft) {
    }

    private record Identity(String clusterId) {
    }

    DirectCommands(Environment env) {
        this.env = env;
    }

    void addTo(Commands commands) {
        commands.add("direct_describe_cluster", Ask.class, ask -> new Identity(String.valueOf(
            ((MetadataResponse) send(ask, new MetadataRequest.Builder(List.of(), false))).clusterId())));
        commands.add("direct_configs", Ask.class, this::configs);
        commands.addAction("direct_alter_configs", Ask.class, this::alterConfigs);
        commands.add("direct_partitions", Ask.class, this::partitions);
        commands.add("direct_controller", Ask.class, this::controller);
    }

    /** Of every topic. */
    private String partitions(Ask ask) throws Exception {
        try (Rows rows = new Rows()) {
            for (var topic : ((MetadataResponse) send(ask, MetadataRequest.Builder.allTopics())).topicMetadata()) {
                check(topic.error().code(), null);
                rows.addAll(topic.partitionMetadata().stream().map(Partition::of).toList());
            }
            return rows.finish();
        }
    }

    /** The id of the active controller, or null. Under KRaft, the metadata names a random broker instead. */
    private Integer controller(Ask ask) throws Exception {
        if (!ask.kraft()) {
            var metadata = (MetadataResponse) send(ask, new MetadataRequest.Builder(List.of(), false));
            return Partition.id(metadata.controller());
        }
        var wanted = DescribeQuorumRequest.singletonRequest(Topic.CLUSTER_METADATA_TOPIC_PARTITION);
        var answer = ((DescribeQuorumResponse) send(ask, new DescribeQuorumRequest.Builder(wanted))).data();
        check(answer.errorCode(), null);
        var log = answer.topics().get(0).partitions().get(0);
        check(log.errorCode(), null);
        return log.leaderId();
    }

    private Map<String, AdminCommands.Setting> configs(Ask ask) throws Exception {
        var wanted = new DescribeConfigsRequestData().setIncludeSynonyms(true).setResources(List.of(
            new DescribeConfigsRequestData.DescribeConfigsResource().setResourceType(ConfigResource.Type.BROKER.id())
                .setResourceName(ask.name()).setConfigurationKeys(null)));
        var result = ((DescribeConfigsResponse) send(ask, new DescribeConfigsRequest.Builder(wanted)))
            .data().results().get(0);
        check(result.errorCode(), result.errorMessage());
        Map<String, AdminCommands.Setting> settings = new TreeMap<>();
        for (var entry : result.configs()) {
            Map<String, String> bySource = new LinkedHashMap<>();
            entry.synonyms().forEach(synonym -> bySource.putIfAbsent(source(synonym.source()), synonym.value()));
            settings.put(entry.name(), new AdminCommands.Setting(
                entry.value(), source(entry.configSource()), entry.readOnly(), entry.isSensitive(), bySource));
        }
        return settings;
    }

    private void alterConfigs(Ask ask) throws Exception {
        var changes = Map.of(
            new ConfigResource(ConfigResource.Type.BROKER, ask.name()), AdminCommands.changes(ask.settings()));
        var response = (IncrementalAlterConfigsResponse) send(
            ask, new IncrementalAlterConfigsRequest.Builder(changes, ask.validateOnly()));
        var result = response.data().responses().get(0);
        check(result.errorCode(), result.errorMessage());
    }

    private AbstractResponse send(Ask ask, AbstractRequest.Builder<?> request) throws Exception {
        return OneConnection.ask(
            env.clientSettings(Map.of()), new Node(0, ask.host(), ask.port()), ask.source(), ask.timeoutMs(), request);
    }

    private static void check(short code, String message) {
        if (code != Errors.NONE.code()) {
            throw Errors.forCode(code).exception(message);
        }
    }

    private static String source(byte id) {
        return DescribeConfigsResponse.ConfigSource.forId(id).source().name();
    }
}
