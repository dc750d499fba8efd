---
- name: Run trials until the search needs other host settings
  brokerlab.kafka.benchmark_optimize:
    lab: "{{ _lab }}"
    cluster: "{{ _cluster }}"
    done: "{{ _benchmark_search.order | default({}) }}"
    disk_reserve: "{{ benchmark_disk_reserve }}"
    settle_seconds: "{{ benchmark_settle_seconds }}"
    warmup_limit: "{{ benchmark_warmup_limit }}"
  register: _benchmark_search
  run_once: true # noqa: run-once[task]

- name: Apply the host settings that the search asks for
  when: _benchmark_search.order | length > 0
  block:
    - name: Clear the last failure
      ansible.builtin.set_fact:
        ansible_failed_result: {} # noqa: var-naming[no-role-prefix]

    - name: Kill the brokers that the last settings left unresponsive
      brokerlab.kafka.cluster_service:
        state: killed
      become: "{{ _cluster_become }}"
      when: inventory_hostname in _benchmark_search.order.kill

    - name: Apply the host settings
      ansible.builtin.include_role:
        name: brokerlab.kafka.cluster
        tasks_from: tune
      vars:
        cluster_overrides: "{{ _benchmark_search.order.overrides }}"
  rescue:
    - name: End the run if a host was lost
      ansible.builtin.fail:
        msg: A host could not be reached. The playbook's output says which.
      when: ansible_play_hosts_all | map('extract', hostvars, 'ansible_failed_result') | select | length == 0

    - name: Clear host errors, so that the search goes on with a bad result
      ansible.builtin.meta: clear_host_errors

# How many restarts a search needs is not known beforehand, and Ansible has no other open-ended loop over tasks.
- name: Continue the search
  ansible.builtin.include_tasks: optimize.yml
  when: _benchmark_search.order | length > 0
