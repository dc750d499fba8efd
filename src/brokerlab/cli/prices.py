"""`brokerlab prices`: a lab's prices, from the clouds' own price lists."""

import re
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.cloud import candidates, cost, settings
from brokerlab.errors import InputError, LabError
from brokerlab.workflow import inventory as inventories

# The variables that decide what is priced.
_DECIDING = re.compile(
    r"cloud_(load_)?(provider|region)|cloud_(size|zones|subnets|ssh_via|boot_disk_gb|local_disks|load_spot)"
    r"|cloud_(broker|controller|load)_(type|count)|cloud_disk_.+|cloud_candidates"
)


def command(
    inventory: Annotated[Path, typer.Option("--inventory", "-i", help="The inventory of a cloud lab.")],
    extra_vars: Annotated[
        list[str] | None,
        typer.Option("--extra-vars", "-e", help="Variables, as ansible-playbook takes them."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the prices as JSON.")] = False,
) -> None:
    """Print a lab's cloud_prices, read from its cloud's price list. Exit 1 if one is missing or ambiguous."""
    # Imported here, so that no other command loads the clouds' libraries.
    from brokerlab.cloud.price_lists import printing, sheet

    variables = inventories.read(inventory, extra_vars or []).variables
    if not variables["cloud_provider"]:
        raise InputError(
            f"{inventory} sets no cloud_provider, so it has no price list. Name a cloud's inventory, such as "
            "inventories/aws. For your own hosts, give `brokerlab capacity` a file of prices."
        )
    settings.refuse_misspellings(variables)
    plain = inventories.plain_values(variables, inventory, _DECIDING)
    wanted = settings.read({name: plain[name] for name in plain.keys() - cost.VARIABLES.values()})
    sheets = sheet.read(candidates.all_together(wanted))
    print(printing.as_json(sheets) if as_json else printing.as_yaml(sheets))
    if problems := printing.problems(sheets):
        said = "These prices were left out. The cost is unknown until you add them:"
        raise LabError("\n".join([said, *problems]))
