"""The failures that reach users as a message, with no traceback."""


class LabError(Exception):
    """Something went wrong, or a check failed. The message says what, and what to do."""

    exit_code = 1


class InputError(LabError):
    """The user's input is wrong. The message names the file, the key and the fix."""

    exit_code = 2
