"""`python -m brokerlab`."""

from brokerlab.cli import main

main()
