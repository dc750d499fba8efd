import os
import sys
from pathlib import Path

# Tests call ansible-playbook and brokerlab by name, whether or not the virtual environment is active.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
