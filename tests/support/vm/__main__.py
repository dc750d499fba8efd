"""Drive the test VM from a shell or a playbook."""

import argparse

from tests.support.vm.machine import Machine

ACTIONS = {"up": Machine.create, "reboot": Machine.reboot, "down": Machine.remove}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.support.vm", description=__doc__)
    parser.add_argument("action", choices=ACTIONS)
    parser.add_argument("folder", help="where the VM's disks and inventory go")
    args = parser.parse_args()
    ACTIONS[args.action](Machine(args.folder))
