"""The probe itself. It is sent to each host, so: the standard library alone, and Python 3.9."""
