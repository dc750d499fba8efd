---
DOCUMENTATION:
  name: unit_command
  short_description: Quote a command line for systemd
  description: For C(ExecStart). systemd expands no variable or specifier in the result.
  options:
    _input: {description: The program and its arguments., type: list, required: true}
EXAMPLES: |
  - name: Show the text
    ansible.builtin.debug:
      msg: "{{ ['java', '-version'] | brokerlab.kafka.unit_command }}"
RETURN:
  _value: {description: The escaped text., type: str}
