"""How often intervals cover the truth and winners are named, in seeded simulations of whole runs.

python benchmarks/statistics_check.py [RUNS] [PART OF A CASE'S NAME]

Each run goes through the real schedule, ledger and analysis. The cases are in tests/support/simulation.py.
"""

import importlib
import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    simulation = importlib.import_module("tests.support.simulation")
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(f"{'':<46}{'covered':>8}{'worst':>8}{'winner':>8}{'beaten':>8}{'width':>8}")
    for name, world in simulation.CASES.items():
        if "".join(sys.argv[2:]) in name:
            shares = "".join(f"{share:>8.1%}" for share in simulation.tally(world, count))
            print(f"{name:<46}{shares}", flush=True)


if __name__ == "__main__":
    main()
