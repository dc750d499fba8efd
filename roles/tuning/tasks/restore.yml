---
- name: Restore the original settings of the kernel and the disks
  when: tuning_apply | bool
  brokerlab.kafka.tuning:
    apply: true
  become: true
