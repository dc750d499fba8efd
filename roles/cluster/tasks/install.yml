---
- name: Find or install Java
  ansible.builtin.import_tasks: java.yml

- name: Install what every node needs
  # `--tags kafka` needs these tasks, and `--skip-tags kafka` must not skip them.
  tags: [install, "{{ ansible_run_tags | intersect(['kafka', 'zookeeper']) }}"]
  block:
    - name: Install Kafka's jars, user and folders
      brokerlab.kafka.cluster_install:
        host: "{{ inventory_hostname }}"
        plan: "{{ _cluster_plan }}"
        inspection: "{{ _cluster_inspection }}"
        java: "{{ _java_path }}"
        mounts: "{{ _disks_mounts | default([]) }}"
      become: "{{ _cluster_become }}"

    - name: Install certificates
      ansible.builtin.import_role:
        name: brokerlab.kafka.tls
        tasks_from: install
        rolespec_validate: false
