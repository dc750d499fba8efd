package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;

/** What must be known of a live cluster before it is changed. The Python side is brokerlab.production.kafka. */
public final class HealthCommands {
    static final String MIN_ISR = "min.insync.replicas";

    private final Site site;

    private record Ask(int timeoutMs, boolean kraft) {
    }

    private record Election(int timeoutMs, List<Name> partitions) {
    }

    private record Name(String topic, int partition) {
    }

    private record Broker(int id, String rack, int minIsr, List<String> failedDirs) {
    }

    /** {@code behindMs} is null for a voter that this leader has never seen caught up. */
    private record Voter(int id, Long behindMs) {
    }

    private record Health(String clusterId, Integer controller, List<Broker> brokers, TopicSurvey.Topics topics,
                          Set<String> moving, List<Voter> voters, boolean eligibleLeaders) {
    }

    public HealthCommands(Site site) {
        this.site = site;
    }

    public void addTo(Commands commands) {
        commands.add("cluster_health", Ask.class, this::health);
        commands.addAction("elect_leaders", Election.class, this::elect);
        new DirectCommands(site).addTo(commands);
    }

    private Health health(Ask ask) throws Exception {
        Patience patience = new Patience("describe the cluster's health", ask.timeoutMs());
        var cluster = site.admin().describeCluster();
        Set<String> moving = new TreeSet<>();
        Set<String> onDisk = new HashSet<>();
        List<Broker> brokers = brokers(patience.get(cluster.nodes()), moving, onDisk, ask.timeoutMs() / 2, patience);
        patience.get(site.admin().listPartitionReassignments().reassignments()).keySet()
            .forEach(partition -> moving.add(partition.toString()));
        String id = patience.get(cluster.clusterId());
        TopicSurvey topics = new TopicSurvey(site.admin(), ask.timeoutMs(), patience);
        if (!ask.kraft()) {
            Integer controller = id(patience.get(cluster.controller()));
            return new Health(id, controller, brokers, topics.read(onDisk), moving, List.of(), false);
        }
        // Under KRaft, describeCluster names a random broker as the controller.
        QuorumInfo quorum = patience.get(site.admin().describeMetadataQuorum().quorumInfo());
        var eligible = patience.get(site.admin().describeFeatures().featureMetadata()).finalizedFeatures()
            .get("eligible.leader.replicas.version");
        return new Health(id, quorum.leaderId(), brokers, topics.read(onDisk), moving, voters(quorum),
            eligible != null && eligible.maxVersionLevel() > 0);
    }

    /** Those that answer for themselves. The metadata lists a dead or frozen one until its session ends. */
    private List<Broker> brokers(Collection<Node> nodes, Set<String> moving, Set<String> onDisk, int timeoutMs,
                                 Patience patience) throws Exception {
        // All are asked for their settings at once, so that the silent ones cost one wait between them.
        Map<Integer, Integer> minIsr = new TreeMap<>();
        Chunks.configs(site.admin(), ConfigResource.Type.BROKER, nodes.stream().map(Node::idString).toList(), timeoutMs,
            (id, reply) -> {
                if (answers(reply, patience)) {
                    minIsr.put(Integer.valueOf(id), Integer.valueOf(patience.get(reply).get(MIN_ISR).value()));
                }
            });
        Map<Integer, Node> byId = nodes.stream().collect(Collectors.toMap(Node::id, node -> node));
        List<Broker> brokers = new ArrayList<>();
        Chunks.logDirs(site.admin(), minIsr.keySet(), timeoutMs, (id, reply) -> {
            if (!answers(reply, patience)) {
                return;
            }
            List<String> failed = new ArrayList<>();
            patience.get(reply).forEach((path, dir) -> {
                if (dir.error() != null) {
                    failed.add(path);
                }
                dir.replicaInfos().forEach((partition, replica) -> {
                    onDisk.add(partition.topic());
                    if (replica.isFuture()) {
                        moving.add(partition.toString());
                    }
                });
            });
            brokers.add(new Broker(id, byId.get(id).rack(), minIsr.get(id), failed));
        });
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

    static Integer id(Node node) {
        return node == null || node.id() < 0 ? null : node.id();
    }

    static List<Integer> ids(Collection<Node> nodes) {
        return nodes.stream().map(Node::id).toList();
    }
}
