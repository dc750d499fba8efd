package brokerlab.agent.load;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.nio.ByteBuffer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
    @Test
    void noneIsNull() {
        assertNull(new Keys("none", 10, 0).next());
    }

    @ParameterizedTest
    @ValueSource(strings = {"round_robin", "random", "skewed"})
    void thereAreAsManyAsAskedFor(String kind) {
        Keys keys = new Keys(kind, 50, 3);
        LongStream drawn = LongStream.generate(() -> ByteBuffer.wrap(keys.next()).getLong()).limit(10_000);
        assertEquals(50, drawn.distinct().count());
    }

    @Test
    void skewedGivesAHundredthOfTheKeysHalfOfTheRecords() {
        Keys keys = new Keys("skewed", 10_000, 0);
        LongStream drawn = LongStream.generate(keys::nextRank).limit(100_000);
        assertEquals(50_000, drawn.filter(rank -> rank < 100).count(), 1000);
    }
}
