import functools
import http.server
import threading

import pytest

from brokerlab.errors import InputError, LabError
from brokerlab.tools import kafka
from brokerlab.tools.cached import build_once
from brokerlab.tools.java import java_home


def test_a_failed_build_leaves_nothing_and_a_good_one_happens_once(tmp_path):
    def broken(folder):
        (folder / "half").touch()
        raise LabError("cut off")

    with pytest.raises(LabError):
        build_once(tmp_path / "thing", broken)
    assert not list(tmp_path.rglob("half"))
    build_once(tmp_path / "thing", lambda folder: (folder / "whole").touch())
    assert [path.name for path in build_once(tmp_path / "thing", broken).iterdir()] == ["whole"]


def test_a_version_needs_three_numbers():
    with pytest.raises(InputError, match="Give all three numbers"):
        kafka.libs("4.4")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A Maven repository on loopback, in place of all others."""
    java_home()
    served = tmp_path / "served"
    served.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        mirror = f"<mirror><id>test</id><mirrorOf>*</mirrorOf><url>{url}</url></mirror>"
        (tmp_path / "settings.xml").write_text(f"<settings><mirrors>{mirror}</mirrors></settings>")
        run = kafka.maven.run
        monkeypatch.setattr(
            kafka.maven, "run", lambda *args: run(*args, "-s", str(tmp_path / "settings.xml"))
        )
        monkeypatch.setenv("BROKERLAB_CACHE", str(tmp_path / "cache"))
        yield served
        server.shutdown()


def test_a_download_that_does_not_match_its_checksum_is_not_cached(repository, tmp_path):
    # The first file that Maven asks for.
    group, name, version, _ = kafka._COPY.split(":")
    folder = repository / group.replace(".", "/") / name / version
    folder.mkdir(parents=True)
    (folder / f"{name}-{version}.pom").write_text("<project>cut o")
    (folder / f"{name}-{version}.pom.sha1").write_text("0" * 40)
    with pytest.raises(LabError, match=r"(?s)nothing was cached.*Checksum validation failed"):
        kafka.libs("4.4.0")
    assert not (tmp_path / "cache" / "kafka" / "4.4.0").exists()


def test_a_version_that_was_never_released():
    with pytest.raises(InputError, match=r"has no Kafka 4\.0\.99"):
        kafka.libs("4.0.99")


def test_a_cached_jar_that_was_damaged_is_replaced():
    jar = next(kafka.libs("3.9.2").glob("jopt-simple-*.jar"))
    whole = jar.read_bytes()
    jar.write_bytes(whole[:100])
    kafka.libs("3.9.2")
    assert jar.read_bytes() == whole
