---
- name: Refuse a host with no known package manager
  ansible.builtin.fail:
    msg: This host has none of {{ java_packages | join(', ') }}. Install Java 17 or later on it.
  when: not _java_found.package_manager

- name: Install Java from the distribution's packages
  become: true
  vars:
    _java_apt: "{{ _java_found.package_manager == 'apt-get' }}"
  block:
    # On a first boot, it rewrites the package sources and may be installing updates. It may be absent.
    - name: Wait for cloud-init
      ansible.builtin.command:
        argv: [timeout, "{{ java_lock_timeout }}", cloud-init, status, --wait]
      changed_when: false
      failed_when: false

    # One broken repository fails this, and Java may well come from another.
    - name: Update the package index
      ansible.builtin.apt:
        update_cache: true
        update_cache_retries: 2
        lock_timeout: "{{ java_lock_timeout | int }}"
      changed_when: false
      failed_when: false
      register: _java_index
      when: _java_apt

    - name: Install the first of java_packages that the distribution has
      ansible.builtin.package:
        name: "{{ _java_package }}"
        state: present
        install_recommends: "{{ false if _java_apt else omit }}"
        lock_timeout: "{{ java_lock_timeout | int }}"
      environment:
        NEEDRESTART_SUSPEND: "1" # or it restarts the host's other services
      failed_when: false
      register: _java_installed
      loop: "{{ java_packages[_java_found.package_manager] }}"
      loop_control:
        loop_var: _java_package
        break_when: _java_installed is changed

- name: Assume the usual path in check mode
  ansible.builtin.set_fact:
    _java_path: /usr/bin/java
  when: ansible_check_mode

- name: Check the installed Java
  when: not ansible_check_mode
  block:
    - name: Find Java again
      ansible.builtin.import_tasks: find.yml

    - name: Report why Java could not be installed
      ansible.builtin.fail:
        msg: >-
          Could not install Java 17 or later. Install it yourself, or set java_packages or java_lock_timeout.
          {{ ([_java_index] + _java_installed.results) | map(attribute='msg', default='') | select | join('; ') }}
      when: not _java_found.java
