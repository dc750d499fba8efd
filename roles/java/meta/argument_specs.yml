---
argument_specs:
  main:
    short_description: Finds or installs Java 17 or later
    options:
      java_home:
        type: str
        description: >-
          The Java to use on a host. Empty means the one on its PATH or in `/usr/lib/jvm`, and else a
          package.
      java_packages:
        type: dict
        description: The packages to try, in order, for each package manager.
      java_lock_timeout:
        type: float
        description: Seconds to wait for cloud-init, and again for the package manager's lock.
