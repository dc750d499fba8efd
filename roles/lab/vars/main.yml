---
_lab: "{{ hostvars['localhost']['_lab_opened'] }}" # noqa: var-naming[no-role-prefix]
