---
- name: Restore the original kernel and disk settings
  when: tuning_apply | bool
  brokerlab.kafka.tuning:
    apply: true
  become: true
