"""Reading the YAML that users write: suites, profiles, drills and plans."""
