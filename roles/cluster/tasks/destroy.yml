---
# Whatever prometheus_enabled says now: it may have been set for the deploy alone.
- name: Remove the lab's Prometheus
  ansible.builtin.import_role:
    name: brokerlab.kafka.prometheus
    tasks_from: destroy
    rolespec_validate: false
  vars:
    _prometheus_work_dir: "{{ cluster_data_dir if _cluster_become else _cluster_local_data_dir }}/work"

- name: Stop the nodes and delete their files
  brokerlab.kafka.cluster_destroy:
    keep_record: "{{ _cluster_become and _cluster_is_node }}"
  become: "{{ _cluster_become }}"
  register: _cluster_destroyed

- name: Give the host back as it was
  when: _cluster_become and _cluster_is_node and _cluster_destroyed.ours
  block:
    - name: Restore the kernel and the disks' settings
      ansible.builtin.import_role:
        name: brokerlab.kafka.tuning
        tasks_from: restore
        rolespec_validate: false
      vars:
        tuning_apply: true

    - name: Give up the data disks
      ansible.builtin.import_role:
        name: brokerlab.kafka.disks
        tasks_from: destroy
        rolespec_validate: false

    - name: Delete the lab's record of the host
      brokerlab.kafka.cluster_destroy:
      become: true
