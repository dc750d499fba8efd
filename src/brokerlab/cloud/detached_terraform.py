"""Runs one Terraform command out of reach of whatever ends its playbook.

An apply that is signalled, or loses its output pipe, abandons its requests, and what they create is
then missing from the state. So Terraform gets a session of its own, writes to files, and finishes.
It holds the root's lock meanwhile, which is what a destroy waits for.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from brokerlab import paths
from brokerlab.cloud.root import Root
from brokerlab.files import write_atomically
from brokerlab.lab.owner import Process
from brokerlab.tools.cached import lock_for


def _supervise(root: Root, argv: list[str], out: IO[bytes], err: IO[bytes]) -> int:
    command = argv[1]
    with root.idle(), contextlib.ExitStack() as stack:
        if command == "apply" and not root.modules_file.exists():
            err.write(b"Error: the lab is being destroyed, so nothing more is created.\n")
            return 1
        if command == "init":
            # Terraform's provider cache is not safe for two at once.
            stack.enter_context(lock_for(paths.cache("terraform-providers")))
        log = stack.enter_context(root.log.open("ab+", buffering=0))
        log.write(f"\n--- {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC: terraform {command}\n".encode())
        start = log.tell()
        terraform = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=err)
        write_atomically(root.running_file, Process.of(terraform.pid).model_dump_json())
        code = terraform.wait()
        if code >= 0:
            root.running_file.unlink()
        log.seek(start)
        out.write(log.read())
        err.seek(0)
        log.write(err.read())
        return code if code >= 0 else 1


def _main() -> int:
    root, argv = Root(Path(sys.argv[1])), sys.argv[2:]
    with tempfile.TemporaryFile(buffering=0) as out, tempfile.TemporaryFile(buffering=0) as err:
        if not (child := os.fork()):
            os.setsid()
            # A handler, since Terraform would inherit SIG_IGN.
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda *_: None)
            for descriptor, target in enumerate(
                (os.open(os.devnull, os.O_RDONLY), out.fileno(), err.fileno())
            ):
                os.dup2(target, descriptor)
            return _supervise(root, argv, out, err)
        status = os.waitpid(child, 0)[1]
        for file, stream in ((out, sys.stdout), (err, sys.stderr)):
            file.seek(0)
            shutil.copyfileobj(file, stream.buffer)
    return abs(os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    sys.exit(_main())
