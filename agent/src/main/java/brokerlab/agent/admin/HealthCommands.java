package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;

/** What must be known of a live cluster before it is changed. The Python side is brokerlab.production.kafka. */
public final class HealthCommands {
    private static final String MIN_ISR = "min.insync.replicas";

    private final Site site;

    private record Ask(int timeoutMs, boolean kraft) {
    }

    private record Election(int timeoutMs, List<Name> partitions) {
    }

    private record Name(String topic, int partition) {
    }

    /** {@code ownMinIsr} is null unless the topic sets one. */
    private record Partition(String topic, int partition, Integer leader, List<Integer> replicas, List<Integer> isr,
                             Integer ownMinIsr) {
    }

    private record Broker(int id, String rack, int minIsr, List<String> failedDirs) {
    }

    /** {@code behindMs} is null for a voter that this leader has never seen caught up. */
    private record Voter(int id, Long behindMs) {
    }

    private record Health(String clusterId, Integer controller, List<Broker> brokers, List<Partition> partitions,
                          Set<String> moving, List<Voter> voters, boolean eligibleLeaders) {
    }

    public HealthCommands(Site site) {
        this.site = site;
    }

    public void addTo(Commands commands) {
        commands.add("cluster_health", Ask.class, this::health);
        commands.addAction("elect_leaders", Election.class, this::elect);
    }

    private Health health(Ask ask) throws Exception {
        Patience patience = new Patience("describe the cluster's health", ask.timeoutMs());
        var cluster = site.admin().describeCluster();
        Set<String> moving = new TreeSet<>();
        List<Broker> brokers = brokers(patience.get(cluster.nodes()), moving, ask.timeoutMs() / 2, patience);
        patience.get(site.admin().listPartitionReassignments().reassignments()).keySet()
            .forEach(partition -> moving.add(partition.toString()));
        String id = patience.get(cluster.clusterId());
        if (!ask.kraft()) {
            Integer controller = id(patience.get(cluster.controller()));
            return new Health(id, controller, brokers, partitions(patience), moving, List.of(), false);
        }
        // Under KRaft, describeCluster names a random broker as the controller.
        QuorumInfo quorum = patience.get(site.admin().describeMetadataQuorum().quorumInfo());
        var eligible = patience.get(site.admin().describeFeatures().featureMetadata()).finalizedFeatures()
            .get("eligible.leader.replicas.version");
        return new Health(id, quorum.leaderId(), brokers, partitions(patience), moving, voters(quorum),
            eligible != null && eligible.maxVersionLevel() > 0);
    }

    /** Those that answer for themselves. The metadata lists a dead or frozen one until its session ends. */
    private List<Broker> brokers(Collection<Node> nodes, Set<String> moving, int timeoutMs, Patience patience)
            throws Exception {
        var configs = site.admin().describeConfigs(nodes.stream().map(HealthCommands::resource).toList(),
            new DescribeConfigsOptions().timeoutMs(timeoutMs)).values();
        var dirs = site.admin().describeLogDirs(ids(nodes), new DescribeLogDirsOptions().timeoutMs(timeoutMs))
            .descriptions();
        List<Broker> brokers = new ArrayList<>();
        for (Node node : nodes) {
            if (!answers(configs.get(resource(node)), patience) || !answers(dirs.get(node.id()), patience)) {
                continue;
            }
            List<String> failed = new ArrayList<>();
            patience.get(dirs.get(node.id())).forEach((path, dir) -> {
                if (dir.error() != null) {
                    failed.add(path);
                }
                dir.replicaInfos().forEach((partition, replica) -> {
                    if (replica.isFuture()) {
                        moving.add(partition.toString());
                    }
                });
            });
            int minIsr = Integer.parseInt(patience.get(configs.get(resource(node))).get(MIN_ISR).value());
            brokers.add(new Broker(node.id(), node.rack(), minIsr, failed));
        }
        return brokers;
    }

    private static boolean answers(Future<?> reply, Patience patience) throws Exception {
        try {
            patience.get(reply);
            return true;
        } catch (ExecutionException fault) {
            if (fault.getCause() instanceof RetriableException) {
                return false;
            }
            throw fault;
        }
    }

    private List<Partition> partitions(Patience patience) throws Exception {
        Set<String> topics = patience.get(site.admin().listTopics(new ListTopicsOptions().listInternal(true)).names());
        var configs = site.admin().describeConfigs(
            topics.stream().map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic)).toList());
        Map<String, Integer> minIsr = new HashMap<>();
        patience.get(configs.all()).forEach((topic, config) -> minIsr.put(topic.name(), ownMinIsr(config)));
        return patience.get(site.admin().describeTopics(topics).allTopicNames()).values().stream()
            .flatMap(topic -> topic.partitions().stream().map(each -> new Partition(topic.name(), each.partition(),
                id(each.leader()), ids(each.replicas()), ids(each.isr()), minIsr.get(topic.name()))))
            .toList();
    }

    private static Integer ownMinIsr(Config config) {
        ConfigEntry entry = config.get(MIN_ISR);
        return entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG ? Integer.valueOf(entry.value()) : null;
    }

    private static List<Voter> voters(QuorumInfo quorum) {
        // The leader is always caught up, so the latest of these times is its clock's now.
        long now = quorum.voters().stream().mapToLong(each -> each.lastCaughtUpTimestamp().orElse(0)).max().orElse(0);
        return quorum.voters().stream()
            .map(each -> new Voter(each.replicaId(),
                each.lastCaughtUpTimestamp().isPresent() ? now - each.lastCaughtUpTimestamp().getAsLong() : null))
            .toList();
    }

    /** A partition that cannot be handed over yet is no error: the caller looks at the leaders, and asks again. */
    private void elect(Election election) throws Exception {
        Set<TopicPartition> partitions = election.partitions().stream()
            .map(name -> new TopicPartition(name.topic(), name.partition()))
            .collect(Collectors.toSet());
        Admin admin = site.electingAdmin();
        try {
            new Patience("elect leaders", election.timeoutMs())
                .get(admin.electLeaders(ElectionType.PREFERRED, partitions).partitions());
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private static ConfigResource resource(Node broker) {
        return new ConfigResource(ConfigResource.Type.BROKER, broker.idString());
    }

    private static Integer id(Node node) {
        return node == null || node.id() < 0 ? null : node.id();
    }

    private static List<Integer> ids(Collection<Node> nodes) {
        return nodes.stream().map(Node::id).toList();
    }
}
