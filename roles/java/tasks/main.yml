---
# The cluster's other roles need its path, whatever the tags.
- name: Find Java
  ansible.builtin.import_tasks: find.yml
  tags: [always]

- name: Install Java where there is none
  # `--tags kafka` needs Java, and `--skip-tags kafka` must not skip it.
  tags: [java, install, "{{ ansible_run_tags | intersect(['kafka', 'zookeeper']) }}"]
  block:
    - name: Install Java
      ansible.builtin.include_tasks: install.yml
      when: not _java_found.java
