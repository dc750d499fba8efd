---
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

    - name: Give up the data disks
      ansible.builtin.import_role:
        name: brokerlab.kafka.disks
        tasks_from: destroy
        rolespec_validate: false

    - name: Delete the lab's record of the host
      brokerlab.kafka.cluster_destroy:
      become: true
