---
DOCUMENTATION:
  name: to_properties
  short_description: Write a mapping as Java properties
  description: One line for each key, sorted and in ASCII, which Java reads back as typed.
  options:
    _input: {description: The settings., type: dict, required: true}
EXAMPLES: |
  - name: Show the text
    ansible.builtin.debug:
      msg: "{{ {'num.io.threads': 8} | brokerlab.kafka.to_properties }}"
RETURN:
  _value: {description: The escaped text., type: str}
