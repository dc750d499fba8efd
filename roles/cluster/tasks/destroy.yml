---
# Whatever prometheus_enabled says now: it may have been set for the deploy alone.
- name: Remove the lab's Prometheus
  ansible.builtin.import_role:
    name: brokerlab.kafka.prometheus
    tasks_from: destroy
    rolespec_validate: false
  vars:
    _prometheus_work_dir: "{{ cluster_data_dir if _cluster_become else _lab_local_root ~ '/data' }}/work"

- name: Stop the nodes and delete their files
  brokerlab.kafka.cluster_destroy:
    lab: "{{ _lab.name }}"
    config_dir: "{{ _cluster_config_dir }}"
    systemd: "{{ _cluster_become }}"
    keep_record: "{{ _cluster_become and _lab_is_node }}"
  become: "{{ _cluster_become }}"
  register: _cluster_destroyed

- name: Restore the host's original state
  when: _cluster_become and _lab_is_node and _cluster_destroyed.ours
  block:
    - name: Restore the kernel and the disks' settings
      ansible.builtin.import_role:
        name: brokerlab.kafka.tuning
        tasks_from: restore
        rolespec_validate: false
      vars:
        tuning_apply: true

    - name: Unmount and wipe the data disks
      ansible.builtin.import_role:
        name: brokerlab.kafka.disks
        tasks_from: destroy
        rolespec_validate: false

    - name: Delete the lab's record of the host
      brokerlab.kafka.cluster_destroy:
        lab: "{{ _lab.name }}"
        config_dir: "{{ _cluster_config_dir }}"
        systemd: true
      become: true
