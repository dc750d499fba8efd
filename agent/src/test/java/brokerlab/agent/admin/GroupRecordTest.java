package brokerlab.agent.admin;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class GroupRecordTest {
    // The members "a" and "b", with sessions of 45,000 and 6,000 ms.
    private static final byte[] VERSION_3 = hex("0003 000163 00000001 000172 ffff 0000000000000001 00000002"
        + "000161 ffff 000163 000168 000493e0 0000afc8 00000001ff 00000000"
        + "000162 000169 000163 000168 000493e0 00001770 00000000 00000002ffff");
    private static final byte[] VERSION_4 = hex("0004 0263 00000001 0272 00 0000000000000001 03"
        + "0261 00 0263 0268 000493e0 0000afc8 02ff 01 010002ffff"
        + "0262 0269 0263 0268 000493e0 00001770 01 03ffff 00 00");

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    @Test
    void readsEachMembersTimeout() {
        assertEquals(Map.of("a", 45000, "b", 6000), GroupRecord.sessionTimeouts(VERSION_3));
        assertEquals(Map.of("a", 45000, "b", 6000), GroupRecord.sessionTimeouts(VERSION_4));
    }

    @Test
    void whatCannotBeReadHasNoMembers() {
        assertEquals(Map.of(), GroupRecord.sessionTimeouts(null));
        assertEquals(Map.of(), GroupRecord.sessionTimeouts(hex("0009 0000")));
        for (int length = 0; length < VERSION_3.length; length++) {
            assertEquals(Map.of(), GroupRecord.sessionTimeouts(Arrays.copyOf(VERSION_3, length)));
        }
    }

    @Test
    void aCommitIsNotAGroupsRecord() {
        assertEquals(Optional.of("g"), GroupRecord.group(hex("0002 000167")));
        assertEquals(Optional.empty(), GroupRecord.group(hex("0001 000167 000174 00000000")));
    }
}
