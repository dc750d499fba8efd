---
- name: Find or install Java, and try the flags on it
  brokerlab.kafka.java_runtime:
    home: "{{ java_home }}"
    install: "{{ _java_become | default(false) }}"
    packages: "{{ java_packages }}"
    lock_timeout: "{{ java_lock_timeout }}"
    flag_sets: "{{ _java_flag_sets | default([]) }}"
  become: "{{ _java_become | default(false) }}"
