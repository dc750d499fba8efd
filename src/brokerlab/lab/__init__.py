"""A lab: one inventory at work, with its name, its state and its owner."""
