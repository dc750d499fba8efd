package brokerlab.agent.program;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Base64;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;

/** The Java client's connection settings, put the way that librdkafka wants them. */
final class Librdkafka {
    private static final int PEM_WIDTH = 64;

    private Librdkafka() {
    }

    /** Key and trust stores of any kind are written into {@code folder} as PEM. */
    static Map<String, String> connection(Map<String, Object> java, Path folder)
            throws IOException, GeneralSecurityException {
        AdminClientConfig config = new AdminClientConfig(java);
        String protocol = config.getString("security.protocol").toLowerCase(Locale.ROOT);
        Map<String, String> settings = new TreeMap<>();
        settings.put("bootstrap.servers", String.join(",", config.getList("bootstrap.servers")));
        settings.put("security.protocol", protocol);
        if (protocol.endsWith("ssl")) {
            addTls(config, folder, settings);
        }
        if (protocol.startsWith("sasl")) {
            addSasl(config, settings);
        }
        return settings;
    }

    static String render(Map<String, String> settings) {
        StringBuilder text = new StringBuilder();
        settings.forEach((key, value) -> {
            if (value.isEmpty() || value.contains("\n")) {
                throw new IllegalArgumentException("rdkafka_performance cannot read an empty or multi-line " + key);
            }
            text.append(key).append('=').append(value).append('\n');
        });
        return text.toString();
    }

    private static void addTls(AdminClientConfig config, Path folder, Map<String, String> settings)
            throws IOException, GeneralSecurityException {
        String check = config.getString("ssl.endpoint.identification.algorithm");
        settings.put("ssl.endpoint.identification.algorithm", check == null || check.isEmpty() ? "none" : "https");
        try (DefaultSslEngineFactory stores = new DefaultSslEngineFactory()) {
            stores.configure(config.values());
            if (stores.truststore() != null) {
                StringBuilder roots = new StringBuilder();
                for (String alias : Collections.list(stores.truststore().aliases())) {
                    roots.append(pem("CERTIFICATE", stores.truststore().getCertificate(alias).getEncoded()));
                }
                settings.put("ssl.ca.location", write(folder, "roots.pem", roots));
            }
            if (stores.keystore() != null) {
                String identity = write(folder, "identity.pem", identity(stores.keystore(), config));
                settings.put("ssl.key.location", identity);
                settings.put("ssl.certificate.location", identity);
            }
        }
    }

    private static CharSequence identity(KeyStore store, AdminClientConfig config) throws GeneralSecurityException {
        char[] password = Stream.of("ssl.key.password", "ssl.keystore.password").map(config::getPassword)
            .filter(Objects::nonNull).map(Password::value).map(String::toCharArray).findFirst().orElse(null);
        for (String alias : Collections.list(store.aliases())) {
            if (store.isKeyEntry(alias)) {
                StringBuilder text = new StringBuilder(pem("PRIVATE KEY", store.getKey(alias, password).getEncoded()));
                for (Certificate certificate : store.getCertificateChain(alias)) {
                    text.append(pem("CERTIFICATE", certificate.getEncoded()));
                }
                return text;
            }
        }
        throw new GeneralSecurityException("The client's key store holds no private key");
    }

    private static void addSasl(AdminClientConfig config, Map<String, String> settings) {
        String mechanism = config.getString("sasl.mechanism");
        if (!"PLAIN".equals(mechanism) && !mechanism.startsWith("SCRAM-")) {
            throw new IllegalArgumentException("The librdkafka driver logs in with PLAIN or SCRAM, and not with "
                + mechanism + ". Use the java or wire driver.");
        }
        var login = JaasContext.loadClientContext(config.values()).configurationEntries().get(0).getOptions();
        settings.put("sasl.mechanisms", mechanism);
        settings.put("sasl.username", String.valueOf(login.get("username")));
        settings.put("sasl.password", String.valueOf(login.get("password")));
    }

    private static String pem(String label, byte[] der) {
        String body = Base64.getMimeEncoder(PEM_WIDTH, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }

    /** Returns a relative path: the programs run in the folder. */
    private static String write(Path folder, String name, CharSequence text) throws IOException {
        Files.writeString(folder.resolve(name), text);
        return name;
    }
}
