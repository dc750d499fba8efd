import random

import pytest

from brokerlab.kafka.properties import edit, parse, render_sorted
from brokerlab.tools.java import java
from tests.support.shell import sh

PIECES = [
    *"ab=: \t#!\xe9",
    "\\\\",
    "\\\n",
    "\\\r\n",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\\=",
    "\\n",
    "\\u00e8",
    "a=1\n",
    "b : 2",
]
VALUES = ["1", "", " lead", "=x", "a\\", "two\nlines", "ü€😀", "#", "x=y:z"]
READER = """
import java.nio.file.*;
import java.util.*;
class Read { public static void main(String[] count) throws Exception {
    for (int file = 0; file < Integer.parseInt(count[0]); file++) {
        var found = new Properties();
        found.load(new java.io.ByteArrayInputStream(Files.readAllBytes(Path.of("" + file))));
        for (var each : found.entrySet()) {
            byte[] pair = (each.getKey() + "\\0" + each.getValue()).getBytes("UTF-8");
            System.out.print(HexFormat.of().formatHex(pair) + " ");
        }
        System.out.println();
} } }
"""


def cases():
    rng = random.Random(8)
    for _ in range(1500):
        text = "".join(rng.choices(PIECES, k=rng.randint(0, 14))) + rng.choice(["", "", "a=\\"])
        yield text, {key: rng.choice(VALUES) for key in rng.sample(["a", "b", "new key"], rng.randint(1, 3))}


def test_java_reads_every_edited_file_as_the_old_settings_with_the_changes(tmp_path):
    (tmp_path / "Read.java").write_text(READER)
    texts = [each for text, changes in cases() for each in (text, edit(text, changes))]
    for number, text in enumerate(texts):
        (tmp_path / str(number)).write_bytes(text.encode("latin-1"))
    lines = sh(java(), "-XX:TieredStopAtLevel=1", "Read.java", len(texts), cwd=tmp_path).splitlines()
    read = [dict(bytes.fromhex(pair).decode().split("\0") for pair in line.split()) for line in lines]
    for (text, changes), before, after in zip(cases(), read[::2], read[1::2], strict=True):
        # Java alone makes a setting with no name out of a lone backslash at the end.
        assert parse(text) | {"": ""} == before | {"": ""}, repr(text)
        assert after | {"": ""} == before | changes | {"": ""}, repr(text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# a=0\r\n  a : 1\r\nb=\xe9\r\n", "# a=0\r\n  a : 9\r\nb=\xe9\r\n"),
        ("a=1\nb=2\na=3\n", "a=1\nb=2\na=9\n"),
        ("a=1,\\\n   2\n# kept\n", "a=9\n# kept\n"),
        ("b=2\r\n# end", "b=2\r\n# end\r\na=9\r\n"),
        ("b=x,\\\n  a=1\n", "b=x,\\\n  a=1\na=9\n"),
        ("a   9\n", "a   9\n"),
    ],
)
def test_all_else_in_the_file_is_kept(before, after):
    assert edit(before, {"a": "9"}) == after


def test_settings_are_spelled_as_deployed_nodes_have_them():
    settings = {"b c": "=x:\t\n\\", "a": " é😀", "n": 1}
    assert render_sorted(settings) == "a=\\ \\u00e9\\ud83d\\ude00\nb\\ c==x:\\t\\n\\\\\nn=1\n"
