"""Finding the hot disks of a live cluster, and levelling them."""
