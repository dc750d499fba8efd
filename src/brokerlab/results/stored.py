"""Opening the JSON files that brokerlab wrote, and saying what is wrong with one."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from brokerlab.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def read(file: Path, model: type[Model], version: int) -> Model:
    try:
        data = json.loads(file.read_bytes())
        if isinstance(data, dict) and data.get("format_version", version) != version:
            raise InputError(
                f"{file}: format_version is {data['format_version']}, and this brokerlab reads "
                f"{version}. Upgrade brokerlab."
            )
        return model.model_validate(data)
    except ValueError as error:
        raise InputError(f"{file} is damaged: {first_fault(error)}. Restore it from a copy.") from None


def first_fault(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
