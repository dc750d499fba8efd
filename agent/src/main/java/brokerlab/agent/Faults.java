package brokerlab.agent;

import java.util.concurrent.ExecutionException;

/** Exceptions, put into words for the user. */
public final class Faults {
    private Faults() {
    }

    public static String kind(Throwable fault) {
        return unwrap(fault).getClass().getSimpleName();
    }

    /** The messages from the outermost to the cause, since Kafka's outer ones seldom say what is wrong. */
    public static String describe(Throwable fault) {
        StringBuilder text = new StringBuilder();
        for (Throwable link = unwrap(fault); link != null; link = link.getCause()) {
            String message = link.getMessage() == null ? link.getClass().getSimpleName() : link.getMessage();
            if (text.indexOf(message) < 0) {
                text.append(text.isEmpty() ? "" : ": ").append(message);
            }
        }
        return text.toString();
    }

    private static Throwable unwrap(Throwable fault) {
        return fault instanceof ExecutionException && fault.getCause() != null ? unwrap(fault.getCause()) : fault;
    }
}
