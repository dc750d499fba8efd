---
java_home: ""
java_packages:
  apt-get: [openjdk-21-jre-headless, openjdk-17-jre-headless]
  dnf: [java-21-openjdk-headless, java-17-openjdk-headless, java-21-amazon-corretto-headless]
java_flag_sets: []
java_lock_timeout: 600
