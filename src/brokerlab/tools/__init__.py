"""Programs and jars that the control machine gets once and caches."""
