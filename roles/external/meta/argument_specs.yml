---
argument_specs:
  main:
    short_description: Describe a cluster known only by its bootstrap address
    description: >-
      The playbooks run it in place of `cluster` when the inventory has `external_bootstrap` and no brokers. It
      writes the client settings on the load hosts, and `destroy` removes them.
    options:
      external_bootstrap:
        type: raw
        description: The cluster's address as host:port, or several.
      external_security_protocol:
        type: str
        description: PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
      external_sasl_mechanism:
        type: str
        description: PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
      external_username:
        type: str
        description: The SASL user.
      external_password:
        type: str
        no_log: true
        description: The SASL password. Keep it in Ansible Vault, or leave it to the environment variable.
      external_ca_file:
        type: str
        description: A PEM file on the control machine with the CA to trust. Empty trusts the public CAs.
      external_certificate_file:
        type: str
        description: A PEM file on the control machine with the client's certificate.
      external_key_file:
        type: str
        description: A PEM file on the control machine with that certificate's key.
      external_properties:
        type: dict
        no_log: true
        description: More settings for every client. They are kept out of the results, so they may hold secrets.
