import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/**
 * Reads numbers from the MBeans of the JVM that it is loaded into. It changes nothing there.
 *
 * <p>Each line on the request pipe is a query, in tab-separated fields: a name, an MBean's name or
 * pattern, an attribute, and the keys whose values tell a pattern's matches apart. An empty line
 * asks for a reading: System.nanoTime, then names and values, on one line.
 *
 * <p>A JVM never unloads this class, so raise the number in its name whenever its behaviour changes.
 */
public final class BrokerlabReader1 implements Runnable {
    /** Matching a pattern visits every MBean, and a large broker has a hundred thousand. */
    private static final int READINGS_PER_SEARCH = 5;

    private final InputStream requests;
    private final OutputStream replies;
    private final List<String[]> queries = new ArrayList<>();
    private final Map<String, Set<ObjectName>> matches = new HashMap<>();

    private BrokerlabReader1(InputStream requests, OutputStream replies) {
        this.requests = requests;
        this.replies = replies;
    }

    /** Starts a reader on the two pipes in this folder. */
    @SuppressWarnings("try")
    public static void agentmain(String folder) throws IOException {
        File in = new File(folder, "requests");
        File out = new File(folder, "replies");
        // Holding both ends for a moment keeps the opens from blocking if the probe has just died.
        try (RandomAccessFile heldIn = new RandomAccessFile(in, "rw");
                RandomAccessFile heldOut = new RandomAccessFile(out, "rw")) {
            Runnable reader = new BrokerlabReader1(new FileInputStream(in), new FileOutputStream(out));
            Thread thread = new Thread(reader, "brokerlab-jmx");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        try (BufferedReader in = new BufferedReader(new InputStreamReader(requests, StandardCharsets.UTF_8));
                OutputStream out = replies) {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            long readings = 0;
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                if (line.isEmpty()) {
                    if (readings++ % READINGS_PER_SEARCH == 0) {
                        matches.clear();
                    }
                    out.write(reading(server).getBytes(StandardCharsets.UTF_8));
                } else {
                    queries.add(line.split("\t"));
                }
            }
        } catch (IOException | JMException ended) {
            // The probe has gone or will see the pipe close. The broker's log is no place to say so.
            return;
        }
    }

    private String reading(MBeanServer server) throws JMException {
        StringBuilder line = new StringBuilder().append(System.nanoTime());
        for (String[] query : queries) {
            for (ObjectName bean : find(server, query[1])) {
                Object value = attribute(server, bean, query[2]);
                if (value instanceof Number) {
                    line.append('\t').append(query[0]);
                    for (int key = 3; key < query.length; key++) {
                        line.append(':').append(bean.getKeyProperty(query[key]));
                    }
                    line.append('\t').append(value);
                }
            }
        }
        return line.append('\n').toString();
    }

    private Set<ObjectName> find(MBeanServer server, String pattern) throws JMException {
        Set<ObjectName> found = matches.get(pattern);
        if (found == null) {
            ObjectName name = new ObjectName(pattern);
            // Kafka registers some MBeans on first use, so an exact name is tried each time.
            found = name.isPattern() ? server.queryNames(name, null) : Set.of(name);
            matches.put(pattern, found);
        }
        return found;
    }

    /** The attribute, or one field of it if written as Attribute/field; null if there is none. */
    private static Object attribute(MBeanServer server, ObjectName bean, String path) {
        if (!server.isRegistered(bean)) {
            return null;
        }
        String[] parts = path.split("/");
        try {
            Object value = server.getAttribute(bean, parts[0]);
            return value instanceof CompositeData ? ((CompositeData) value).get(parts[1]) : value;
        } catch (JMException | JMRuntimeException missing) {
            return null;
        }
    }
}
