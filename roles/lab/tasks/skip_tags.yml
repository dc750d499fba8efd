---
# A stage whose settings were skipped would be measured under the wrong name, and a skipped teardown would bill on.
- name: Refuse to skip what a run depends on
  ansible.builtin.fail:
    msg: >-
      A run needs the tasks that --skip-tags {{ ansible_skip_tags | join(',') }} leaves out.
      Skip only baseline, benchmark or prometheus.
  run_once: true # noqa: run-once[task]
  when: ansible_skip_tags | intersect(_lab_needed_tags) | length > 0
  vars:
    _lab_needed_tags: [all, untagged, cloud, cluster, configure, disks, external, install, java, jmx_exporter, kafka,
                       load, preflight, restart, tls, tuning, zookeeper]
