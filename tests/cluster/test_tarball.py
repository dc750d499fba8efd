import functools
import hashlib
import http.server
import io
import tarfile
import textwrap
import threading

import pytest

from brokerlab.errors import InputError, LabError
from brokerlab.tools import tarball

MEMBERS = ["libs/kafka_2.13-4.4.0.jar", "libs/kafka-clients-4.4.0.jar", "bin/kafka-topics.sh"]


@pytest.fixture
def release(tmp_path, monkeypatch):
    monkeypatch.setenv("BROKERLAB_CACHE", str(tmp_path / "cache"))
    file = tmp_path / "kafka_2.13-4.4.0.tgz"
    with tarfile.open(file, "w:gz") as archive:
        for name in MEMBERS:
            member = tarfile.TarInfo(f"kafka_2.13-4.4.0/{name}")
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    return file, hashlib.sha512(file.read_bytes()).hexdigest()


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").glob("*/*") if path.suffix != ".lock"]


def test_the_checksum_is_taken_as_people_paste_it(release):
    file, digits = release
    as_apache = f"{file.name}: " + textwrap.fill(" ".join(textwrap.wrap(digits.upper(), 8)), 50)
    for checksum in (digits, as_apache, f"{digits}  {file.name}\n"):
        libs = tarball.libs(str(file), checksum, "4.4.0")
        assert sorted(jar.name for jar in libs.iterdir()) == [
            "kafka-clients-4.4.0.jar",
            "kafka_2.13-4.4.0.jar",
        ]


def test_a_truncated_download_is_not_cached_and_a_whole_one_is(release, url, tmp_path):
    file, digits = release
    whole = file.read_bytes()
    file.write_bytes(whole[:-20])
    with pytest.raises(InputError, match="cut short"):
        tarball.libs(f"{url}/{file.name}", digits, "4.4.0")
    assert not cached(tmp_path)
    file.write_bytes(whole)
    libs = tarball.libs(f"{url}/{file.name}", digits, "4.4.0")
    file.unlink()
    assert tarball.libs(f"{url}/{file.name}", digits, "4.4.0") == libs


def test_a_version_that_the_source_lacks(release, url, tmp_path):
    with pytest.raises(LabError, match=r"could not download.*404") as caught:
        tarball.libs(f"{url}/kafka_2.13-9.9.9.tgz?token=hidden", release[1], "9.9.9")
    assert "hidden" not in str(caught.value)
    assert not cached(tmp_path)


def test_the_wrong_version_or_no_checksum(release):
    file, digits = release
    with pytest.raises(InputError, match=r"holds Kafka 4\.4\.0, but kafka_version is 3\.9\.2"):
        tarball.libs(str(file), digits, "3.9.2")
    with pytest.raises(InputError, match="needs kafka_tarball_sha512"):
        tarball.libs(str(file), "", "4.4.0")
