package brokerlab.agent.load;

import brokerlab.agent.Clock;
import brokerlab.agent.Site;

/** What a job's writers and readers share. */
public record Context(Site site, Spec spec, Clock clock, Timeline timeline, byte[][] payloads, Errors errors,
                      Positions positions) {
}
