import pytest

from brokerlab.cluster.external import client
from brokerlab.errors import InputError
from brokerlab.roles import role_defaults

DEFAULTS = {name.removeprefix("external_"): value for name, value in role_defaults().items()}
GIVEN = DEFAULTS | {"bootstrap": "a:1, b:2", "password": ""}


def test_a_password_cannot_end_its_string():
    login = {"security_protocol": "sasl_ssl", "sasl_mechanism": "scram-sha-512", "username": "me"}
    found = client(GIVEN | login | {"password": 'a"; b\\'})
    assert found.bootstrap == "a:1,b:2"
    assert found.properties["sasl.jaas.config"].endswith(
        r'ScramLoginModule required username="me" password="a\"; b\\";'
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"bootstrap": ""}, "external_bootstrap must be host:port"),
        ({"security_protocol": "TLS"}, "Use one of PLAINTEXT"),
        ({"security_protocol": "SASL_SSL", "username": "me"}, "BROKERLAB_PASSWORD"),
        ({"username": "me"}, "PLAINTEXT has no login"),
        ({"security_protocol": "SSL", "ca_file": __file__}, "holds no certificate"),
        ({"security_protocol": "SSL", "certificate_file": __file__}, "needs both"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=message):
        client(GIVEN | given)
