---
load_librdkafka_packages:
  Debian: [gcc, libc6-dev, librdkafka-dev]
  RedHat: [gcc, librdkafka-devel]
