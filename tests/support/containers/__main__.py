"""Start and stop sets of test hosts that outlive a process, for Molecule and for trying things by hand."""

import argparse
import json
import os

from tests.support.containers import HostSet, Spec, hostset, image, start, stop


def spec(text):
    if text.startswith("{"):
        return Spec(**json.loads(text))
    name, groups, disks = [*text.split(":"), "", ""][:3]
    return Spec(name, tuple(filter(None, groups.split(","))), int(disks or 0))


def parser():
    top = argparse.ArgumentParser(prog="python -m tests.support.containers", description=__doc__)
    actions = top.add_subparsers(dest="action", required=True)
    actions.add_parser("build", help="build the image, if it is not in the cache")
    actions.add_parser("list", help="print the names of the sets")
    up = actions.add_parser("up", help="boot a set, replacing one of that name; print its inventory's path")
    up.add_argument("name")
    up.add_argument("guests", nargs="+", type=spec, help="NAME[:GROUP,GROUP[:DISKS]], or a Spec as JSON")
    actions.add_parser("down", help="remove a set, if it exists").add_argument("name")
    run = actions.add_parser("run", help="run a command in a set's network")
    run.add_argument("name")
    run.add_argument("argv", nargs=argparse.REMAINDER)
    return top


def main():
    args = parser().parse_args()
    match args.action:
        case "build":
            print(image.container())
        case "list":
            print(*hostset.names(), sep="\n")
        case "up":
            stop(args.name)
            print(start(args.guests, args.name).inventory)
        case "down":
            stop(args.name)
        case "run":
            argv = HostSet(args.name).command(*args.argv)
            os.execvp(argv[0], argv)


if __name__ == "__main__":
    main()
