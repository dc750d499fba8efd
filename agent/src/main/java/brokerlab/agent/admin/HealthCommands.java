package brokerlab.agent.admin;

import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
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
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;

/** What must be known of a live cluster before it is changed. The Python side is brokerlab.kafka.admin_agent. */
public final class HealthCommands {
    static final String MIN_ISR = "min.insync.replicas";

    private final Environment env;

    private record Ask(int timeoutMs, boolean kraft) {
    }

    private record Election(int timeoutMs, List<Name> partitions) {
    }

    private record Name(String topic, int partition) {
    }

    private record Broker(int id, String rack, int minIsr, List<String> failedDirs) {
    }

    private record Health(String clusterId, Integer controller, List<Broker> brokers, TopicSurvey.Topics topics,
                          Set<String> moving, List<Quorum.Voter> voters, boolean eligibleLeaders) {
    }

    public HealthCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.add("cluster_health", Ask.class, this::health);
        commands.addAction("elect_leaders", Election.class, this::elect);
        new DirectCommands(env).addTo(commands);
    }

    private Health health(Ask ask) throws Exception {
        Deadline deadline = new Deadline("describe the cluster's health", ask.timeoutMs());
        var cluster = env.admin().describeCluster();
        Set<String> moving = new TreeSet<>();
        Set<String> onDisk = new HashSet<>();
        List<Broker> brokers = brokers(deadline.get(cluster.nodes()), moving, onDisk, ask.timeoutMs() / 2, deadline);
        deadline.get(env.admin().listPartitionReassignments().reassignments()).keySet()
            .forEach(partition -> moving.add(partition.toString()));
        String id = deadline.get(cluster.clusterId());
        TopicSurvey topics = new TopicSurvey(env.admin(), ask.timeoutMs(), deadline);
        if (!ask.kraft()) {
            Integer controller = Partition.id(deadline.get(cluster.controller()));
            return new Health(id, controller, brokers, topics.read(onDisk), moving, List.of(), false);
        }
        // Under KRaft, describeCluster names a random broker as the controller.
        Quorum quorum = Quorum.confirmed(
            () -> Quorum.of(deadline.get(env.admin().describeMetadataQuorum().quorumInfo())));
        var eligible = deadline.get(env.admin().describeFeatures().featureMetadata()).finalizedFeatures()
            .get("eligible.leader.replicas.version");
        return new Health(id, quorum.leader(), brokers, topics.read(onDisk), moving, quorum.voters(),
            eligible != null && eligible.maxVersionLevel() > 0);
    }

    /** Those that answer for themselves. The metadata lists a dead or frozen one until its session ends. */
    private List<Broker> brokers(Collection<Node> nodes, Set<String> moving, Set<String> onDisk, int timeoutMs,
                                 Deadline deadline) throws Exception {
        // All are asked for their settings at once, so that the silent ones cost one wait between them.
        Map<Integer, Integer> minIsr = new TreeMap<>();
        Chunks.configs(env.admin(), ConfigResource.Type.BROKER, nodes.stream().map(Node::idString).toList(), timeoutMs,
            (id, reply) -> {
                if (answers(reply, deadline)) {
                    minIsr.put(Integer.valueOf(id), Integer.valueOf(deadline.get(reply).get(MIN_ISR).value()));
                }
            });
        Map<Integer, Node> byId = nodes.stream().collect(Collectors.toMap(Node::id, node -> node));
        List<Broker> brokers = new ArrayList<>();
        Chunks.logDirs(env.admin(), minIsr.keySet(), timeoutMs, (id, reply) -> {
            if (!answers(reply, deadline)) {
                return;
            }
            List<String> failed = new ArrayList<>();
            deadline.get(reply).forEach((path, dir) -> {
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

    private static boolean answers(Future<?> reply, Deadline deadline) throws Exception {
        try {
            deadline.get(reply);
            return true;
        } catch (ExecutionException fault) {
            if (fault.getCause() instanceof RetriableException) {
                return false;
            }
            throw fault;
        }
    }

    /** A partition that cannot be handed over yet is no error: the caller looks at the leaders, and asks again. */
    private void elect(Election election) throws Exception {
        Set<TopicPartition> partitions = election.partitions().stream()
            .map(name -> new TopicPartition(name.topic(), name.partition()))
            .collect(Collectors.toSet());
        Admin admin = env.electingAdmin();
        try {
            new Deadline("elect leaders", election.timeoutMs())
                .get(admin.electLeaders(ElectionType.PREFERRED, partitions).partitions());
        } finally {
            admin.close(Duration.ZERO);
        }
    }
}
