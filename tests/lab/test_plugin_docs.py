"""Every plugin is documented, and every task keeps to what is documented."""

import json
from importlib import import_module

import pytest
from ruamel.yaml import YAML

from brokerlab import paths
from tests.support.shell import run

PREFIX = "brokerlab.kafka."


def names(folder):
    return {file.stem for file in paths.shipped("plugins", folder).glob("*.py")}


def ansible_doc(kind, wanted):
    done = run("ansible-doc", "--json", "--type", kind, *(PREFIX + name for name in wanted), check=True)
    found = {name.removeprefix(PREFIX): doc for name, doc in json.loads(done.stdout).items()}
    assert set(found) == wanted, done.stderr
    return found


@pytest.fixture(scope="module")
def docs():
    return ansible_doc("module", names("action") | names("modules"))


def calls(node):
    """The name and the arguments of each task that uses one of our plugins."""
    if isinstance(node, dict):
        for key, value in node.items():
            if str(key).startswith(PREFIX):
                yield key.removeprefix(PREFIX), value or {}
            else:
                yield from calls(value)
    elif isinstance(node, list):
        for item in node:
            yield from calls(item)


def faults(node, docs):
    for name, given in calls(node):
        options = docs[name]["doc"].get("options", {})
        yield from (f"{name} has no option {key}" for key in given if key not in options)
        yield from (
            f"{name} needs {key}" for key in options if options[key].get("required") and key not in given
        )


def test_each_has_options_returns_and_an_example_that_fits(docs):
    for name, doc in docs.items():
        assert doc["doc"]["options"], name
        assert doc["return"], name
        example = YAML(typ="safe").load(doc["examples"])
        assert name in dict(calls(example))
        assert list(faults(example, docs)) == []
    assert all(doc["examples"] for doc in ansible_doc("lookup", names("lookup")).values())


def test_tasks_pass_only_documented_options_and_all_that_are_required(docs):
    files = [*paths.shipped("roles").glob("*/tasks/*.yml"), *paths.shipped("playbooks").glob("*.yml")]
    tasks = [YAML(typ="safe").load(file) for file in files]
    assert list(faults(tasks, docs)) == []
    assert {"lab_open", "disks", "cloud_release"} <= set(dict(calls(tasks)))


@pytest.mark.parametrize("name", sorted(names("modules") - names("action")))
def test_a_module_without_an_action_documents_what_it_takes(docs, name):
    module = import_module(f"ansible_collections.brokerlab.kafka.plugins.modules.{name}")
    assert set(module.ARGUMENTS) == set(docs[name]["doc"]["options"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [("", "missing required arguments: lab"), ("lab={} convergd=true", "Supported parameters include")],
)
def test_a_missing_or_unknown_argument_is_refused(arguments, said):
    done = run("ansible", "localhost", "-m", f"{PREFIX}benchmark_tidy", "-a", arguments)
    assert done.returncode == 2
    assert said in done.stdout


def test_the_lookup_finds_a_groups_value_and_templates_it_once(tmp_path):
    (tmp_path / "hosts.yml").write_text("""
        kafka_broker:
          hosts: {a: {lab_scale: 1}, b: {lab_scale: 0.5}}
          vars:
            cloud_image: "{{ 'x' ~ 1 }}"
            cloud_tags: {raw: "{% raw %}{{ 1 + 1 }}{% endraw %}", unsafe: !unsafe "{{ 2 + 2 }}"}
    """)
    (tmp_path / "site.yml").write_text("""
        - hosts: localhost
          gather_facts: false
          tasks:
            - copy:
                dest: found.json
                content: "{{ lookup('brokerlab.kafka.lab_variables', 'cloud_*') | to_json }}"
            - brokerlab.kafka.lab_open:
                variables: "{{ lookup('brokerlab.kafka.lab_variables', 'lab_*') }}"
                inventory_sources: [hosts.yml]
    """)
    done = run("ansible-playbook", "-i", "hosts.yml", "site.yml", cwd=tmp_path)
    found = json.loads((tmp_path / "found.json").read_text())
    assert (found["cloud_image"], found["cloud_size"]) == ("x1", "small")
    assert found["cloud_tags"] == {"raw": "{{ 1 + 1 }}", "unsafe": "{{ 2 + 2 }}"}
    assert done.returncode == 2
    assert "The inventory gives lab_scale several values: 1 on a, 0.5 on b." in done.stdout
