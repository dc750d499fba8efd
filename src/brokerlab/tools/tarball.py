"""Kafka's jars from one of Apache's binary tarballs, by URL or path."""

import hashlib
import http.client
import re
import shutil
import tarfile
import urllib.request
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from brokerlab import paths
from brokerlab.errors import InputError, LabError
from brokerlab.tools.cached import build_once


def libs(source: str, sha512: str, version: str) -> Path:
    """A folder with the tarball's jars. Nothing is cached unless the checksum is right."""
    # Apache's .sha512 files put the name first and the digits in groups; sha512sum puts the name last.
    digits = re.sub(r"\s", "", sha512.rpartition(":")[2]).lower()
    if not (match := re.fullmatch(r"([0-9a-f]{128})([^0-9a-f].*)?", digits)):
        raise InputError("kafka_tarball needs kafka_tarball_sha512: paste the contents of its .sha512 file.")
    checksum = match[1]
    folder = build_once(
        paths.cache("kafka-tarballs", checksum[:16]), lambda draft: _unpack(source, checksum, draft)
    )
    found = [jar.stem.partition("-")[2] for jar in folder.glob("kafka_2.*-*.jar")]
    if version not in found:
        raise InputError(f"kafka_tarball holds Kafka {min(found, key=len)}, but kafka_version is {version}.")
    return folder


def _unpack(source: str, checksum: str, folder: Path) -> None:
    url = urlsplit(source)
    remote = url.scheme in ("http", "https")
    # A private mirror's URL may carry a token.
    shown = (
        f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}" if remote else str(paths.typed(source))
    )
    file = _download(source, shown, folder / "download") if remote else paths.typed(source)
    try:
        with file.open("rb") as stream:
            actual = hashlib.file_digest(stream, "sha512").hexdigest()
    except OSError as error:
        raise InputError(f"kafka_tarball: cannot read {shown}: {error.strerror}.") from None
    if actual != checksum:
        raise InputError(
            f"kafka_tarball: the SHA-512 of {shown} ({file.stat().st_size} bytes) starts {actual[:16]}, and "
            f"kafka_tarball_sha512 starts {checksum[:16]}. It is cut short, or another file. "
            "Nothing was cached."
        )
    try:
        _extract_jars(file, folder)
    except (tarfile.TarError, EOFError):
        raise InputError(f"kafka_tarball: {shown} is not a tarball.") from None
    (folder / "download").unlink(missing_ok=True)
    if not any(folder.glob("kafka_2.*-*.jar")):
        raise InputError(
            f"kafka_tarball: {shown} has no libs/kafka_2.*.jar. Use a binary release, not the source."
        )


def _download(url: str, shown: str, file: Path) -> Path:
    if "@" in urlsplit(url).netloc:
        raise InputError(
            f"kafka_tarball: {shown} has a user name in it. Download it yourself, and give its path."
        )
    try:
        with urllib.request.urlopen(url, timeout=60) as response, file.open("wb") as target:
            shutil.copyfileobj(response, target)
    except (OSError, http.client.HTTPException) as error:
        raise LabError(f"kafka_tarball: could not download {shown}: {error}. Nothing was cached.") from None
    return file


def _extract_jars(file: Path, folder: Path) -> None:
    with tarfile.open(file) as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            if member.isfile() and path.parent.name == "libs" and path.suffix == ".jar":
                contents = archive.extractfile(member)
                assert contents
                (folder / path.name).write_bytes(contents.read())
