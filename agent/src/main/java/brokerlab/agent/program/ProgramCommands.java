package brokerlab.agent.program;

import brokerlab.agent.Clock;
import brokerlab.agent.Commands;
import brokerlab.agent.Environment;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Runs other load generators in the agent's private folder. Their Python side is brokerlab.trials.programs. */
public final class ProgramCommands {
    private final Environment env;
    private final List<Program> running = new ArrayList<>();

    /**
     * Files to write, by name. The two kinds of settings file get the connection's settings too, so that
     * secrets are neither on a command line nor sent from here.
     */
    private record Inputs(Map<String, String> texts, Map<String, Map<String, String>> javaSettings,
                          Map<String, Map<String, String>> librdkafkaSettings) {
    }

    private record Start(List<List<String>> commands, long clockOffset) {
    }

    public ProgramCommands(Environment env) {
        this.env = env;
    }

    public void addTo(Commands commands) {
        commands.addAction("write_inputs", Inputs.class, this::write);
        commands.addAction("start_programs", Start.class, this::start);
        commands.add("program_reports", this::reports);
        commands.addAction("stop_programs", Object.class, none -> stop());
    }

    private void write(Inputs inputs) throws IOException, GeneralSecurityException {
        Path folder = env.scratch();
        for (var file : inputs.texts().entrySet()) {
            Files.writeString(folder.resolve(file.getKey()), file.getValue());
        }
        for (var file : inputs.javaSettings().entrySet()) {
            Properties properties = new Properties();
            properties.putAll(env.clientSettings(file.getValue()));
            try (OutputStream out = Files.newOutputStream(folder.resolve(file.getKey()))) {
                properties.store(out, null);
            }
        }
        for (var file : inputs.librdkafkaSettings().entrySet()) {
            Map<String, String> settings = Librdkafka.connection(env.clientSettings(Map.of()), folder);
            settings.putAll(file.getValue());
            Files.writeString(folder.resolve(file.getKey()), Librdkafka.render(settings));
        }
    }

    private synchronized void start(Start start) throws IOException, InterruptedException {
        stop();
        for (List<String> argv : start.commands()) {
            running.add(new Program(argv, env.scratch(), new Clock(start.clockOffset())));
        }
    }

    private synchronized List<Program.Report> reports() {
        return running.stream().map(Program::report).toList();
    }

    private synchronized void stop() throws InterruptedException {
        for (Program program : running) {
            program.kill();
        }
        running.clear();
    }
}
