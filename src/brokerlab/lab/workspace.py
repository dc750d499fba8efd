"""A user's workspace: their inventories, and the state and results that come of them."""

from pathlib import Path

from brokerlab import paths
from brokerlab.errors import InputError

_LINK = Path("group_vars/all/00-shared.yml")
_GITIGNORE = """\
# A lab's state holds its private keys.
/.brokerlab/
/results/
"""


def create(folder: Path) -> list[str]:
    """Add what `folder` lacks of a workspace, and return the names of those parts."""
    try:
        return _create(folder)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}. Name another folder.") from None


def _create(folder: Path) -> list[str]:
    added = []
    shared = paths.shipped("group_vars", "all.yml")
    for name, text in (("group_vars/all.yml", shared.read_text()), (".gitignore", _GITIGNORE)):
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
            added.append(name)
    for shipped in sorted(paths.shipped("inventories").iterdir()):
        inventory = folder / "inventories" / shipped.name
        if inventory.exists():
            continue
        # File by file, so that a read-only install does not hand its modes on.
        for file in shipped.rglob("*"):
            if file.is_file() and (relative := file.relative_to(shipped)) != _LINK:
                (inventory / relative).parent.mkdir(parents=True, exist_ok=True)
                (inventory / relative).write_bytes(file.read_bytes())
        (inventory / _LINK).parent.mkdir(parents=True, exist_ok=True)
        (inventory / _LINK).symlink_to("../../../../group_vars/all.yml")
        added.append(f"inventories/{shipped.name}")
    return added
