"""Finding the cheapest of several machines and disks that carries a load within its bounds."""
