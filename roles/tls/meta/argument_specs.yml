---
argument_specs:
  main:
    short_description: Gives each host a certificate
    description: >-
      It needs the inventory's group `kafka_broker`, and restarts nothing: the next run of `kafka` does. See
      [hosts](../../docs/hosts.md#certificates).
    examples: |
      - hosts: kafka_broker:kafka_controller
        vars:
          tls_enabled: true
        roles:
          - brokerlab.kafka.tls
    options:
      tls_enabled:
        type: bool
        description: >-
          Use TLS with required client certificates for brokers, controllers and clients. The listener for
          outside clients always does.
      tls_ca_file:
        type: str
        description: >-
          Your own CA's certificates, as a PEM file on the control machine. Empty means a CA that the lab
          makes.
      tls_ca_key_file:
        type: str
        description: >-
          Your CA's key, with which the lab then signs the hosts' certificates. It stays on the control
          machine.
      tls_cert_file:
        type: str
        description: >-
          This host's own certificate, followed by any intermediate ones, as a PEM file on the control
          machine.
      tls_key_file:
        type: str
        description: The key of `tls_cert_file`, with no password. Empty means that it is in that file.
      tls_valid_days:
        type: int
        description: >-
          The life of the certificates that the lab signs. A deploy renews them in their last 30 days.
