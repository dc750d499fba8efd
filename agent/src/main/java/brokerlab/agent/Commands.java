package brokerlab.agent;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The protocol. {@code {"id", "command", "args"}} is answered by {@code {"id", "result"}} or by
 * {@code {"id", "error", "kind"}}. Arguments and results are records, with their names in snake case.
 */
public final class Commands {
    private static final Gson JSON = new GsonBuilder()
        .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
        .serializeNulls()
        .create();

    private final Map<String, Handler<JsonElement>> handlers = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final OutputStream out;

    /** What a command does. It may block: every command has a thread of its own. */
    public interface Handler<A> {
        Object handle(A args) throws Exception;
    }

    /** A command with no result. */
    public interface Action<A> {
        void run(A args) throws Exception;
    }

    private record Request(long id, String command, JsonElement args) {
    }

    Commands(OutputStream out) {
        this.out = out;
    }

    public <A> void add(String name, Class<A> type, Handler<A> handler) {
        handlers.put(name, args -> handler.handle(JSON.fromJson(args, type)));
    }

    public void add(String name, Callable<Object> handler) {
        handlers.put(name, args -> handler.call());
    }

    public <A> void addAction(String name, Class<A> type, Action<A> action) {
        add(name, type, args -> {
            action.run(args);
            return null;
        });
    }

    void accept(String line) {
        Request request = JSON.fromJson(line, Request.class);
        threads.execute(() -> reply(answer(request)));
    }

    private JsonObject answer(Request request) {
        JsonObject reply = new JsonObject();
        reply.addProperty("id", request.id());
        try {
            Handler<JsonElement> handler = handlers.get(request.command());
            if (handler == null) {
                throw new IllegalArgumentException("The agent has no command " + request.command());
            }
            reply.add("result", JSON.toJsonTree(handler.handle(request.args())));
        } catch (Exception | LinkageError | OutOfMemoryError fault) {
            fault.printStackTrace();
            reply.addProperty("error", Faults.describe(fault));
            reply.addProperty("kind", Faults.kind(fault));
        }
        return reply;
    }

    private synchronized void reply(JsonObject reply) {
        try {
            out.write((JSON.toJson(reply) + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException nobodyListens) {
            System.exit(1);
        }
    }
}
