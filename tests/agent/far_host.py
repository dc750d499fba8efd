"""Stands in for ssh to a distant host: what we send takes 200 ms, and its clock is a day ahead of ours."""

import subprocess
import sys
import time

skewed = ["unshare", "--map-root-user", "--time", "--monotonic", "86400", "--fork"]
try:
    subprocess.run([*skewed, "true"], check=True, capture_output=True)
except (OSError, subprocess.CalledProcessError):
    skewed = []  # no time namespaces here; the delay alone still misleads a simple estimate

with subprocess.Popen([*skewed, "sh", "-c", sys.argv[1]], stdin=subprocess.PIPE) as agent:
    for line in sys.stdin.buffer:
        time.sleep(0.2)
        agent.stdin.write(line)
        agent.stdin.flush()
