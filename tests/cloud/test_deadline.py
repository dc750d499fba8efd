"""The script that terminates an AWS instance, and the steps that move a deadline on GCP."""

import http.server
import os
import subprocess
import threading
from datetime import UTC, datetime

import pytest

from brokerlab import paths
from brokerlab.cloud import extension
from brokerlab.cloud.state import Resource, State
from brokerlab.errors import LabError
from tests.support.needs import need_programs
from tests.support.shell import write_script

PAST, FUTURE = "2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """Puts a program on the PATH that only notes its arguments, and returns the file of those notes."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def fake(name, then=""):
        calls = tmp_path / f"{name}.calls"
        calls.touch()
        write_script(tmp_path / name, f'echo "$@" >>"$0.calls"\n{then}')
        return calls

    return fake


class Metadata(http.server.BaseHTTPRequestHandler):
    """Gives the tag only to a caller with a token, as IMDSv2 does."""

    def do_PUT(self):
        self.answer("secret" if self.path == "/api/token" else None)

    def do_GET(self):
        asked = (self.path, self.headers["X-aws-ec2-metadata-token"])
        self.answer(
            self.server.tag if asked == ("/meta-data/tags/instance/brokerlab-deadline", "secret") else None
        )

    def answer(self, text):
        self.send_response(404 if text is None else 200)
        self.end_headers()
        self.wfile.write((text or "").encode())


@pytest.mark.parametrize(
    ("saved", "tag", "ends", "then_saved"),
    [
        (FUTURE, FUTURE, False, FUTURE),
        (PAST, PAST, True, PAST),
        (PAST, FUTURE, False, FUTURE),
        (PAST, None, True, PAST),
        (FUTURE, None, False, FUTURE),
        (FUTURE, "", False, FUTURE),
        (PAST, "never ever", True, PAST),
    ],
)
def test_an_aws_machine_ends_at_its_deadline(tmp_path, fake, saved, tag, ends, then_saved):
    need_programs("curl")
    calls, file = fake("systemctl"), tmp_path / "deadline"
    file.write_text(f"{saved}\n")
    with http.server.HTTPServer(("127.0.0.1", 0), Metadata) as server:
        server.tag = tag
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        script = paths.shipped("terraform", "aws", "deadline.sh")
        try:
            subprocess.run(["sh", script, file, f"http://127.0.0.1:{server.server_port}"], check=True)
        finally:
            server.shutdown()
    assert (calls.read_text(), file.read_text()) == ("poweroff\n" * ends, f"{then_saved}\n")


def test_a_gcp_machine_is_started_again_even_if_its_deadline_cannot_be_moved(fake):
    machine = Resource("", "google_compute_instance", "this", {"name": "m", "zone": "z", "project": "p"})
    calls = fake("gcloud", then='[ "$3" != set-scheduling ]')
    with pytest.raises(LabError, match="could not set-scheduling m"):
        extension.extend(State([machine]), datetime(2999, 1, 1, tzinfo=UTC))
    where = "m --zone=z --project=p --quiet"
    assert calls.read_text().splitlines() == [
        f"compute instances stop {where}",
        f"compute instances set-scheduling {where} --termination-time={FUTURE} "
        "--instance-termination-action=DELETE",
        f"compute instances start {where}",
    ]
