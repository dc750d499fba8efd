import pytest

from brokerlab.errors import InputError
from brokerlab.lab.choices import choose
from brokerlab.lab.workspace import create
from brokerlab.roles import role_defaults
from brokerlab.workflow import inventory

BROKERS = {"kafka_broker": ["a", "b"]}


def lab(source, groups=BROKERS, all_local=False, **variables):
    return choose(role_defaults() | variables, source, groups, all_local)


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "inventories" / "staging eu"
    folder.mkdir(parents=True)
    return folder


def test_state_stays_with_the_inventory_and_paths_with_the_user(source, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    for given in (source, source / "hosts.yml"):
        found = lab(given, lab_suite="mine.yml")
        assert found.state_dir == tmp_path / ".brokerlab" / "staging-eu"
        assert found.results_dir == tmp_path / "elsewhere" / "results"
        assert (found.suite, found.profile) == (str(tmp_path / "elsewhere" / "mine.yml"), "stock")


@pytest.mark.parametrize(
    ("how", "kind"),
    [
        ({}, "hosts"),
        ({"all_local": True}, "local"),
        ({"groups": {}, "cloud_provider": "gcp"}, "gcp"),
        ({"groups": {}, "external_bootstrap": "kafka:9092"}, "external"),
    ],
)
def test_kind(source, how, kind):
    assert lab(source, **how).kind == kind


def test_values_from_the_command_line_are_text(source):
    found = lab(source, lab_keep="false", lab_scale="10%")
    assert (found.keep, found.scale) == (False, 0.1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lab_keep", "ture"),
        ("lab_scale", 2),
        ("lab_scale", "nan"),
        ("lab_name", "../x"),
        ("cloud_provider", "awz"),
    ],
)
def test_a_bad_value_is_named(source, name, value):
    with pytest.raises(InputError, match=f"staging eu: {name} is"):
        lab(source, **{name: value})


def test_an_inventory_with_no_brokers_is_refused(source):
    with pytest.raises(InputError, match="kafka_broker is missing"):
        lab(source, groups={"load": ["a"]})


def test_init_links_the_shared_choices_and_overwrites_nothing(tmp_path):
    assert {"inventories/local", "inventories/aws", "group_vars/all.yml"} <= set(create(tmp_path))
    (tmp_path / "group_vars" / "all.yml").write_text("lab_profile: throughput\n")
    assert create(tmp_path) == []
    found = inventory.read(tmp_path / "inventories" / "local")
    assert (found.lab().profile, found.lab().kind, found.cluster_shape().brokers) == (
        "throughput",
        "local",
        3,
    )
