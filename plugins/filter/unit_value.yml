---
DOCUMENTATION:
  name: unit_value
  short_description: Escape the value of a systemd setting
  description: For a setting that takes the rest of its line, such as C(WorkingDirectory).
  options:
    _input: {description: The value., type: str, required: true}
EXAMPLES: |
  - name: Show the text
    ansible.builtin.debug:
      msg: "{{ '/var/log/100%' | brokerlab.kafka.unit_value }}"
RETURN:
  _value: {description: The escaped text., type: str}
