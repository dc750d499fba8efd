---
argument_specs:
  main:
    short_description: Describe a cluster known only by its bootstrap address
    description: >-
      The playbooks run it in place of `cluster` when the inventory has no brokers, and has `external_bootstrap` or
      `external_properties_file`. It writes the client settings on the load hosts, and `destroy` removes them.
      See [external clusters](../../docs/external.md).
    options:
      external_bootstrap:
        type: raw
        description: The cluster's address as host:port, or several. Empty takes the client file's.
      external_security_protocol:
        type: str
        description: PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL. At the default, the client file decides.
      external_sasl_mechanism:
        type: str
        description: PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER. At the default, the client file decides.
      external_username:
        type: str
        description: The SASL user, or OAuth's client id. With the password, it replaces the client file's.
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
        description: >-
          More settings for every client, above all others. They are kept out of the results, so they may hold
          secrets. Paths in them are on the load hosts.
      external_properties_file:
        type: str
        description: >-
          A client's properties file on the control machine, for Java or librdkafka. Its connection and login are
          used, and the key stores that it names are copied to the load hosts. Its tuning is left out.
      external_jars:
        type: raw
        description: Jars that the login needs, or folders of them, on the control machine.
