---
- name: Run the drills
  tags: drill
  block:
    - name: Run each stage
      ansible.builtin.include_tasks: stage.yml
      loop: "{{ _drill_plan.stages }}"
      loop_control:
        loop_var: _drill_overrides
