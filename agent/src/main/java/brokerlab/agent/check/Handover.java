package brokerlab.agent.check;

import brokerlab.agent.Environment;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.ElectionType;

/** Asks for every partition to go back to its preferred leader. The caller looks whether they have. */
record Handover(long timeoutMs) {
    void run(Environment env) throws Exception {
        Admin admin = env.electingAdmin();
        try {
            admin.electLeaders(ElectionType.PREFERRED, null).partitions().get(timeoutMs, TimeUnit.MILLISECONDS);
        } finally {
            admin.close(Duration.ZERO);
        }
    }
}
