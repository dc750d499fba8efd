---
jmx_exporter_enabled: false
jmx_exporter_port: 9404
jmx_exporter_rules_file: ""
