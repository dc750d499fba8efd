package brokerlab.agent.check;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TallyTest {
    private static final int PARTITION = 3;

    private static byte[] value(int producer, long sequence) {
        byte[] value = new byte[40];
        Stamp.write(value, producer, PARTITION, sequence, 0);
        return value;
    }

    private static long[][] runs(BitSet numbers) {
        List<long[]> runs = new ArrayList<>();
        for (int at = numbers.nextSetBit(0); at >= 0; at = numbers.nextSetBit(numbers.nextClearBit(at))) {
            runs.add(new long[] {at, numbers.nextClearBit(at)});
        }
        return runs.toArray(long[][]::new);
    }

    @Test
    void rangesAgreeWithABitSet() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Ranges ranges = new Ranges();
            BitSet model = new BitSet();
            int number = 0;
            for (int step = 0; step < 300; step++) {
                number = random.nextInt(4) == 0 ? random.nextInt(200) : number + 1;
                assertEquals(!model.get(number), ranges.add(number), "seed " + seed);
                model.set(number);
            }
            assertArrayEquals(runs(model), ranges.list().toArray(long[][]::new), "seed " + seed);
        }
    }

    @Test
    void plantedFaultsAreCountedExactly() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            List<byte[]> log = new ArrayList<>();
            BitSet kept = new BitSet();
            long[] planted = new long[3];
            // Each pair of records meets one fate, so that no two faults can hide each other.
            for (int first = 0; first < 400; first += 2) {
                List<byte[]> pair = new ArrayList<>(List.of(value(1, first), value(1, first + 1)));
                int fate = random.nextInt(8);
                switch (fate) {
                    case 0 -> pair.add(value(1, first));
                    case 1 -> Collections.reverse(pair);
                    case 2 -> pair.get(0)[random.nextInt(40)] ^= (byte) (1 << random.nextInt(8));
                    case 3 -> pair.remove(0);
                    default -> pair.add(1, value(0, 1000 + first));
                }
                kept.set(fate == 2 || fate == 3 ? first + 1 : first, first + 2);
                if (fate < planted.length) {
                    planted[fate]++;
                }
                log.addAll(pair);
            }
            Tally tally = new Tally(PARTITION, 2);
            log.forEach(tally::add);
            Tally.Result found = tally.result();
            assertArrayEquals(planted, new long[] {found.duplicated(), found.outOfOrder(), found.corrupt()});
            assertArrayEquals(runs(kept), found.seen().get(1).toArray(long[][]::new), "seed " + seed);
        }
    }

    @Test
    void whatIsNotThisPartitionsRecordIsCorrupt() {
        Tally tally = new Tally(PARTITION + 1, 1);
        assertFalse(tally.add(value(0, 0)));
        assertFalse(tally.add(null));
        assertFalse(tally.add(new byte[Stamp.SIZE - 1]));
        assertEquals(3, tally.result().corrupt());
        assertFalse(new Tally(PARTITION, 1).add(value(1, 0)));
    }

    @Test
    void memoryFollowsTheGaps() {
        Ranges ranges = new Ranges();
        for (long number = 0; number < 3_000_000; number++) {
            if (number % 1_000_000 != 500) {
                ranges.add(number);
            }
        }
        assertEquals(4, ranges.list().size());
    }
}
