package brokerlab.agent.admin;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/**
 * A long list in an answer: JSON lines, deflated as they come, in Base64. As a JSON tree, 200,000 partitions would take
 * hundreds of megabytes. The Python side is brokerlab.kafka.admin.
 */
final class Rows implements AutoCloseable {
    private static final Gson JSON = new GsonBuilder()
        .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES).serializeNulls().create();
    private static final int BATCH = 1 << 16;

    private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
    private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    private final OutputStream out = new DeflaterOutputStream(packed, deflater, BATCH);
    private final StringBuilder lines = new StringBuilder();

    void add(Object row) throws IOException {
        JSON.toJson(row, lines);
        if (lines.append('\n').length() >= BATCH) {
            flush();
        }
    }

    void addAll(Iterable<?> rows) throws IOException {
        for (Object row : rows) {
            add(row);
        }
    }

    String finish() throws IOException {
        flush();
        out.close();
        return Base64.getEncoder().encodeToString(packed.toByteArray());
    }

    private void flush() throws IOException {
        out.write(lines.toString().getBytes(StandardCharsets.UTF_8));
        lines.setLength(0);
    }

    @Override
    public void close() {
        deflater.end();
    }
}
