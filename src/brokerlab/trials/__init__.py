"""Running a suite: one trial, and the loop over all of them."""
