---
tls_enabled: false
tls_ca_file: ""
tls_ca_key_file: ""
tls_cert_file: ""
tls_key_file: ""
tls_valid_days: 825
