import pytest

from brokerlab.cluster import certificates
from brokerlab.cluster.tls import Trust
from brokerlab.errors import InputError
from tests.support.inspections import deployed, host, plan, three


def trust_of(hosts, state_dir, save=True):
    return Trust.find("lab", state_dir, hosts, save)


def certified(state_dir, **variables):
    hosts = three(tls_enabled=True, **variables)
    topology, trust = plan(hosts).topology, trust_of(hosts, state_dir)
    for name, each in deployed(hosts, topology).items():
        each.ca = certificates.to_pem(trust.trusted)
        each.certificate = certificates.to_pem(trust.identity(name, each, topology.sites[name]).chain)
    return hosts


def uncertified(hosts, state_dir):
    return trust_of(hosts, state_dir).uncertified(hosts, plan(hosts).topology)


@pytest.fixture
def own(tmp_path):
    """A user's CA, and a maker of hosts that have a certificate from it."""
    authority = certificates.new_authority("theirs")
    (tmp_path / "ca.pem").write_text(certificates.to_pem(authority.chain))
    (tmp_path / "ca.key").write_text(authority.pem())

    def hosts(identity=None, **variables):
        if identity:
            (tmp_path / "h1.pem").write_text(identity.pem())
            variables["tls_cert_file"] = str(tmp_path / "h1.pem")
        return {
            "h1": host(
                1, variables={"tls_enabled": True, "tls_ca_file": str(tmp_path / "ca.pem"), **variables}
            )
        }

    return authority, hosts


def test_the_labs_ca_is_made_once_and_kept_private(tmp_path):
    trust_of(three(), tmp_path, save=False)
    assert not list(tmp_path.iterdir())
    assert trust_of(three(), tmp_path).trusted == trust_of(three(), tmp_path).trusted
    assert (tmp_path / "tls/authority.pem").stat().st_mode & 0o777 == 0o600


def test_another_control_machine_keeps_the_certificates_but_cannot_sign(tmp_path):
    hosts = certified(tmp_path / "first")
    assert uncertified(hosts, tmp_path / "second") == []
    hosts["h4"] = host(4, ["load"])
    assert uncertified(hosts, tmp_path / "first") == ["h4"]
    with pytest.raises(InputError, match=r"h4 needs a certificate.*copy it to"):
        uncertified(hosts, tmp_path / "second")


def test_a_certificate_is_renewed_for_a_new_address_or_near_its_end(tmp_path):
    hosts = certified(tmp_path)
    ending = certificates.issue(trust_of(hosts, tmp_path).authority, "h2", ["10.0.0.2"], days=10)
    hosts["h2"].certificate = certificates.to_pem(ending.chain)
    assert uncertified(hosts, tmp_path) == ["h2"]
    for each in hosts.values():
        each.variables.kafka_public_address = "kafka.example.invalid"
    assert uncertified(hosts, tmp_path) == ["h1", "h2", "h3"]


def test_the_users_ca_signs_or_their_certificate_is_used(own, tmp_path):
    authority, make = own
    hosts = make(tls_ca_key_file=str(tmp_path / "ca.key"))
    site = plan(hosts).topology.sites["h1"]
    trust_of(hosts, tmp_path).identity("h1", hosts["h1"], site).chain[0].verify_directly_issued_by(
        authority.chain[0]
    )
    theirs = certificates.issue(authority, "h1", ["10.0.0.1"], days=5)
    hosts = make(theirs)
    assert trust_of(hosts, tmp_path).identity("h1", hosts["h1"], site).pem() == theirs.pem()
    assert not (tmp_path / "tls").exists()


def test_a_certificate_that_would_not_work_is_refused(own, tmp_path):
    authority, make = own
    good = certificates.issue(authority, "h1", ["10.0.0.1"], days=5)
    cases = {
        "does not name 10.0.0.1": certificates.issue(authority, "h1", ["10.0.0.9"], days=5),
        "not signed by the CA": certificates.issue(
            certificates.new_authority("theirs"), "h1", ["10.0.0.1"], 5
        ),
        "is valid only from": certificates.issue(authority, "h1", ["10.0.0.1"], days=-1),
        "does not belong to its certificate": certificates.Identity(authority.key, good.chain),
        "needs a certificate": None,
    }
    for message, identity in cases.items():
        with pytest.raises(InputError, match=message):
            uncertified(make(identity), tmp_path)
    with pytest.raises(InputError, match="tls_ca_file: cannot read"):
        uncertified(make(tls_ca_file=str(tmp_path / "none.pem")), tmp_path)


def test_a_running_cluster_cannot_switch_its_ca(own, tmp_path):
    hosts = certified(tmp_path)
    for each in hosts.values():
        each.variables.tls_ca_file = str(tmp_path / "ca.pem")
    with pytest.raises(InputError, match="would split the cluster"):
        uncertified(hosts, tmp_path)
