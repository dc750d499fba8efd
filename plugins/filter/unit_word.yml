---
DOCUMENTATION:
  name: unit_word
  short_description: Quote one item of a systemd list
  description: For a setting that takes a list, such as C(RequiresMountsFor).
  options:
    _input: {description: The item., type: str, required: true}
EXAMPLES: |
  - name: Show the text
    ansible.builtin.debug:
      msg: "{{ '/mnt/disk 1' | brokerlab.kafka.unit_word }}"
RETURN:
  _value: {description: The escaped text., type: str}
