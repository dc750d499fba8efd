package brokerlab.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;

/** Where this agent runs: how it reaches the cluster, and where it may write. */
public final class Environment {
    private static final Pattern TOOLS_JAR = Pattern.compile("kafka-tools-(\\d.*)\\.jar");

    private volatile Settings settings;
    private final Map<String, String> connection = new HashMap<>();
    private volatile Path scratch;
    private Admin admin;

    record Settings(String bootstrap, String propertiesFile, String workDir, String kafkaLibs) {
    }

    synchronized void configure(Settings given) throws IOException {
        settings = given;
        if (given.propertiesFile() != null) {
            Properties properties = new Properties();
            try (InputStream in = Files.newInputStream(Path.of(given.propertiesFile()))) {
                properties.load(in);
            } catch (IOException fault) {
                throw new IOException("Cannot read the client settings " + given.propertiesFile(), fault);
            }
            properties.stringPropertyNames().forEach(key -> connection.put(key, properties.getProperty(key)));
        }
        connection.put("bootstrap.servers", given.bootstrap());
    }

    /** A client's settings: the connection's, which may hold secrets, overlaid by {@code own}. */
    public synchronized Map<String, Object> clientSettings(Map<String, String> own) {
        Map<String, Object> all = new HashMap<>(connection);
        all.putAll(own);
        return all;
    }

    public synchronized Admin admin() {
        if (admin == null) {
            // New topics are asked about before every broker knows them, and the usual pause would add up.
            admin = Admin.create(clientSettings(Map.of("retry.backoff.ms", "10", "retry.backoff.max.ms", "200")));
        }
        return admin;
    }

    /**
     * A client for one election, which the caller closes. Under ZooKeeper, one that knew the last controller would go
     * on asking that one for five minutes.
     */
    public Admin electingAdmin() {
        return Admin.create(clientSettings(Map.of()));
    }

    /** The version of Kafka's tools among the cluster's own jars, or null. */
    String toolsVersion() {
        String[] jars = settings.kafkaLibs() == null ? null : new File(settings.kafkaLibs()).list();
        return Arrays.stream(jars == null ? new String[0] : jars).map(TOOLS_JAR::matcher).filter(Matcher::matches)
            .map(jar -> jar.group(1)).findAny().orElse(null);
    }

    /** A folder that only this user can read, and that goes when the agent does. */
    public synchronized Path scratch() throws IOException {
        if (scratch == null) {
            scratch = Files.createTempDirectory(Files.createDirectories(Path.of(settings.workDir())), "agent-");
        }
        return scratch;
    }

    /** Takes no lock, as whoever holds it may be stuck on the network. */
    void leave() {
        ProcessHandle.current().descendants().toList().forEach(ProcessHandle::destroyForcibly);
        if (scratch != null) {
            remove(scratch.toFile());
        }
    }

    public static void remove(File file) {
        File[] children = file.listFiles();
        for (File child : children == null ? new File[0] : children) {
            remove(child);
        }
        if (!file.delete() && file.exists()) {
            System.err.println("Could not remove " + file);
        }
    }
}
