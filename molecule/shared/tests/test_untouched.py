from pathlib import Path

SNAPSHOT = Path(__file__).parents[1] / "snapshot.sh"


def test_the_host_is_as_it_was_before_the_lab(host):
    before = host.file("/root/before.txt").content_string
    assert "not the lab's" in before
    assert host.check_output("sh -c %s", SNAPSHOT.read_text()).splitlines() == before.splitlines()
