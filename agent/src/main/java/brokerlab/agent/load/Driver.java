package brokerlab.agent.load;

/** A way to make load. A new one is a Writer, a Reader and a line in Main. */
public record Driver(Maker<Spec.Producer, Writer> writer, Maker<Spec.Consumer, Reader> reader) {

    /** Makes a client for its share of the job. It must not wait for the network. */
    public interface Maker<S, C> {
        C make(Context context, S share) throws Exception;
    }
}
