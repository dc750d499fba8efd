---
- name: Describe the cluster
  any_errors_fatal: true
  block:
    - name: Inspect the hosts
      ansible.builtin.import_role:
        name: brokerlab.kafka.preflight
        tasks_from: inspect
        rolespec_validate: false
      vars:
        _preflight_installed: true

    - name: Record the settings of the kernel and the disks
      ansible.builtin.import_role:
        name: brokerlab.kafka.tuning
        rolespec_validate: false
      vars:
        tuning_profile: ""
        tuning_kernel: "{{ _cluster_inspection.asked.kernel | default({}) }}"
        tuning_disk: "{{ _cluster_inspection.asked.disk | default({}) }}"
        tuning_paths: "{{ _cluster_inspection.asked.mounts | default([]) or [_cluster_inspection.layout.data] }}"
        tuning_apply: false

    - name: Check that the nodes are serving
      brokerlab.kafka.cluster_wait:
        config_dir: "{{ _cluster_inspection.layout.config }}"
      become: "{{ _cluster_become }}"
      when: _lab_is_node

    - name: Read the settings back
      ansible.builtin.import_tasks: read_back.yml
