import codecs
import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brokerlab.errors import InputError
from brokerlab.inputs import document

CLEAN = 'name: "Zürich"\nlist:\n  - a: [x, "y"]\n    b: -1\n'
MEANT = {"name": "Zürich", "list": [{"a": ["x", "y"], "b": "-1"}]}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-32"),
        CLEAN.replace(" ", "\u00a0").encode(),
        CLEAN.replace(": ", ":\t").replace("\n", "\t\n").encode(),
        CLEAN.replace("- a", "\u2013 a").encode(),
        CLEAN.replace('"Zürich"', "\u201cZürich\u201d").replace('"y"', "\u2018y\u2019").encode(),
        CLEAN.replace("list", "\u200blist\u200b").encode(),
        f"---\n{CLEAN}...\n---\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (file := tmp_path / "a file.yml").write_bytes(saved)
    assert document.read(file).bare() == MEANT


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ('"a\u00a0b \u2013 \u201cc\u201d"', "a\u00a0b \u2013 \u201cc\u201d"),
        ("'\u201cc\u201d'", "\u201cc\u201d"),
        ("she said, \u201cno\u201d", "she said, \u201cno\u201d"),
        ("|\n  \u2013 one\ttwo\n  x=\\y\n", "\u2013 one\ttwo\nx=\\y\n"),
        ('"\\ud83d\\ude00"', "\U0001f600"),
        ("no", "no"),
        ("4.10", "4.10"),
        ("1:30", "1:30"),
    ],
)
def test_free_text_stays_as_typed(typed, value):
    assert document.parse(f"key: {typed}", "f").bare() == {"key": value}


def test_merges_and_aliases():
    text = "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: [100,200,300]"
    assert document.parse(text, "f").bare() == {
        "a": {"x": "1", "y": "2"},
        "b": {"x": "1", "y": "3"},
        "c": ["100", "200", "300"],
    }


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))
DEEP_BY_ALIAS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(25))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"a: 1\nb: 2\na: 3\n", r"f\.yml:3: a: repeated key.*line 1"),
        (b"a:\n\tb: 1\n", r"f\.yml:2: .*spaces, not tabs"),
        (b"a: 1\nb: caf\xe9\n", r"f\.yml:2: .*UTF-8"),
        (codecs.BOM_UTF8 + b"a: 1\n\xe9: 2\n", r"f\.yml:2: byte 0xe9 is not UTF-8\."),
        (b"a: [1,000, 2,000]", "comma in 1,000 is ambiguous"),
        (b"a: [16,384, 262,144]", "comma in 16,384 is ambiguous"),
        (b"a: {rate: 30,000}", "comma in 30,000 is ambiguous"),
        (b'a: "C:\\data"', "single quotes"),
        (b"a: 1\n---\nb: 2\n", "second document"),
        (b"a: !!python/object/apply:os.getcwd []", "tag .* is not supported"),
        (b"a: {{ b }}", "templates"),
        (b"a: &a [*a]", "no finished &a"),
        (b"a: \x01", "control character"),
        (b"# nothing\n", "is empty"),
        pytest.param(b"a: " + b"[" * 5000, "20 levels", id="deep"),
        pytest.param(DEEP_BY_ALIAS.encode(), "20 levels", id="deep by alias"),
        pytest.param(BOMB.encode(), "aliases expanded", id="alias bomb"),
        pytest.param(b"#" * (2**20 + 1), "1 MiB", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, saved, message):
    (file := tmp_path / "f.yml").write_bytes(saved)
    with pytest.raises(InputError, match=message):
        document.read(file)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab1 \t\n:-,[]{}&*!|>'\"\\#%?<\u2013\u201c\u201d\u00a0\u2028\x85", max_size=30))
def test_any_text_gives_a_node_or_an_input_error(text):
    with contextlib.suppress(InputError):
        assert document.parse(text, "f").value is not None


def test_a_relative_path_that_could_be_two_files_is_refused(tmp_path, monkeypatch):
    (folder := tmp_path / "suites").mkdir()
    monkeypatch.chdir(tmp_path)
    (folder / "p.yml").touch()
    assert document.find("p.yml", folder) == folder / "p.yml"
    (tmp_path / "p.yml").touch()
    assert document.find("p.yml") == tmp_path / "p.yml"
    with pytest.raises(InputError, match="could be"):
        document.find("p.yml", folder)
