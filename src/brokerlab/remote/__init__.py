"""Running programs on hosts: SSH, the link to a process, and our own Python."""
