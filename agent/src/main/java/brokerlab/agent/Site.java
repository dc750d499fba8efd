package brokerlab.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** Where this agent runs: how it reaches the cluster, and where it may write. */
public final class Site {
    private volatile Settings settings;
    private final Map<String, String> connection = new HashMap<>();
    private Path scratch;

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

    /** The folder of the cluster's own jars, or null. */
    public String kafkaLibs() {
        return settings.kafkaLibs();
    }

    /** A folder that only this user can read, and that goes when the agent does. */
    public synchronized Path scratch() throws IOException {
        if (scratch == null) {
            scratch = Files.createTempDirectory(Files.createDirectories(Path.of(settings.workDir())), "agent-");
        }
        return scratch;
    }

    synchronized void leave() {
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
