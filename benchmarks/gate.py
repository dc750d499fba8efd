"""How often the gate, at its defaults, rolls back harmless and harmful rollouts on simulated clusters."""

import argparse

from tests.rollout.traffic import rolled_back


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="rollouts for each figure")
    runs = parser.parse_args().runs
    print("spikes last  harmless, rolled back  doubled latency, rolled back")
    for seconds in (1, 10):
        harmless, doubled = (rolled_back(runs, harm=harm, spike_seconds=seconds) for harm in (1, 2))
        print(f"{seconds:>9} s  {harmless:>21.1%}  {doubled:>28.1%}", flush=True)


if __name__ == "__main__":
    main()
