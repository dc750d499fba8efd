---
_lab: "{{ hostvars['localhost']['_lab_opened'] }}"
