package brokerlab.agent.wire;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The CRC-32C of two parts joined, from the CRC of each. A CRC is the remainder of a polynomial, so appending n
 * bytes multiplies it by x to the 8n. That lets a batch get a fresh timestamp without its records being read again.
 */
final class Crc {
    /** Bits run the other way round: the top one is x to the 0. */
    private static final int POLYNOMIAL = 0x82F63B78;
    private static final int ONE = 1 << 31;

    private Crc() {
    }

    static int of(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }

    /** What to multiply a CRC by when {@code length} bytes are appended. */
    static int shift(int length) {
        int result = ONE;
        int square = ONE >>> Byte.SIZE;
        for (int left = length; left != 0; left >>>= 1) {
            result = (left & 1) == 0 ? result : multiply(result, square);
            square = multiply(square, square);
        }
        return result;
    }

    static int join(int first, int second, int shiftOfSecond) {
        return multiply(first, shiftOfSecond) ^ second;
    }

    private static int multiply(int a, int b) {
        int product = 0;
        int term = b;
        for (int bits = a; bits != 0; bits <<= 1) {
            product ^= bits < 0 ? term : 0;
            term = term >>> 1 ^ ((term & 1) == 0 ? 0 : POLYNOMIAL);
        }
        return product;
    }
}
