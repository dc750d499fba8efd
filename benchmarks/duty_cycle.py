"""The share of a sweep's time, from its first trial to its last, that is spent under load.

The wait to settle comes before the first trial, and is not counted.
Runs the main job on inventories/local with trials of 10 s. Options are passed on to ansible-playbook.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from brokerlab import paths
from brokerlab.results.folder import RunFolder
from brokerlab.workflow.inventory import playbook_command

TRIAL_SECONDS = 10
SUITE = """\
name: batching
description: Three batch sizes, in trials of 10 s.
base: {warmup: 2s, duration: 8s, repeats: 3, producer: {acks: 1}}
sweeps:
  - name: batch-size
    vary:
      producer.batch.size: [16KiB, 64KiB, 256KiB]
"""


def main() -> None:
    results = Path("results", "duty-cycle")
    with tempfile.TemporaryDirectory() as scratch:
        suite = Path(scratch, "suite.yml")
        suite.write_text(SUITE)
        choices = json.dumps({"lab_suite": str(suite), "lab_results_dir": str(results)})
        inventory = paths.shipped("inventories", "local")
        command = [*playbook_command("full_benchmark"), "-i", str(inventory), "-e", choices]
        subprocess.run([*command, *sys.argv[1:]], stdin=subprocess.DEVNULL, check=True)
    trials = list(RunFolder(max(results.iterdir())).trials())
    elapsed = (trials[-1].ended - trials[0].started).total_seconds()
    loaded = sum(trial.measurement.load_seconds for trial in trials if trial.measurement)
    print(f"{len(trials)} trials in {elapsed:.1f} s")
    print(f"warm-up and window: {len(trials) * TRIAL_SECONDS / elapsed:.1%}")
    print(f"with the drain of the client's buffer: {loaded / elapsed:.1%}")


if __name__ == "__main__":
    main()
