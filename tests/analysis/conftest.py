import sys

import pytest

from brokerlab.cli import main


@pytest.fixture
def brokerlab(monkeypatch, capsys, tmp_path):
    """Run the command in this process, and give its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["brokerlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run
