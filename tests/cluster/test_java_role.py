"""The role java alone, on a host whose Java has been put in a package."""

import pytest

from tests.support.containers import Spec, start
from tests.support.containers.roles import run_role

pytestmark = pytest.mark.hosts

PACK_JAVA = """
mv /usr/lib/jvm /usr/lib/jvm-packed
mkdir -p /tmp/deb/DEBIAN && cd /tmp/deb
printf 'Package: old-java\\nVersion: 1\\nArchitecture: all\\nDescription: x\\n' > DEBIAN/control
printf '#!/bin/sh\\necho dpkg >> /tmp/calls; mv /usr/lib/jvm-packed /usr/lib/jvm\\n' > DEBIAN/postinst
chmod 755 DEBIAN DEBIAN/postinst
dpkg-deb --build . /srv/packages/java.deb && cd /srv/packages
digest=$(sha256sum java.deb | head -c 64)
printf 'Filename: ./java.deb\\nSize: %s\\nSHA256: %s\\n' $(stat -c %s java.deb) $digest |
    cat /tmp/deb/DEBIAN/control - >> Packages
"""
# Like a first boot's, it leaves behind an updater that holds dpkg's lock for a while.
CLOUD_INIT = """
cat > /usr/local/bin/cloud-init <<'END'
#!/usr/bin/python3
import fcntl, os, sys, time
print("cloud-init", *sys.argv[1:], file=open("/tmp/calls", "a"), flush=True)
if not os.fork():
    os.setsid()
    os.closerange(0, 3)
    lock = open("/var/lib/dpkg/lock-frontend", "w")
    fcntl.lockf(lock, fcntl.LOCK_EX)
    time.sleep(10)
    print("unlocked", file=open("/tmp/calls", "a"), flush=True)
END
chmod 755 /usr/local/bin/cloud-init
"""


def test_java_is_installed_after_cloud_init_and_the_lock():
    with start([Spec("host")]) as hosts:
        hosts["host"].sh(PACK_JAVA)
        failed = run_role(hosts, "host", "java", java_packages={"apt-get": ["new-java"]})
        assert not failed.ok
        assert "Could not install Java" in failed.output
        assert "No package matching 'new-java'" in failed.output.replace("''", "'")

        hosts["host"].sh(CLOUD_INIT)
        packages = {"dnf": ["other"], "apt-get": ["new-java", "old-java", "hdparm"]}
        done = run_role(hosts, "host", "java", value="_java_path", java_packages=packages)
        assert (done.ok, done.changed, done.value) == (True, True, "/usr/bin/java"), done.output
        calls = hosts["host"].sh("cat /tmp/calls; command -v hdparm || true")
        assert calls.splitlines() == ["cloud-init status --wait", "unlocked", "dpkg"]
