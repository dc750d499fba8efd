"""How Terraform is found and run in a lab's root."""

import os
import subprocess

import pytest

from brokerlab.cloud import state, teardown
from brokerlab.cloud.root import Root
from brokerlab.errors import InputError, LabError
from brokerlab.tools import terraform
from tests.cloud.labs import chosen, lab_in, prepare
from tests.support.shell import write_script


def test_an_old_terraform_gives_way_to_tofu_and_then_to_one_that_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(terraform.conda, "install", lambda *_: tmp_path / "fetched")
    write_script(tmp_path / "terraform", """echo '{"terraform_version": "1.5.7"}'""")
    assert terraform.terraform() == tmp_path / "fetched/bin/terraform"
    tofu = write_script(tmp_path / "tofu", """echo '{"terraform_version": "1.10.0"}'""")
    assert terraform.terraform() == tofu
    with pytest.raises(InputError, match="cloud_terraform is 'terraform'"):
        terraform.terraform("terraform")


def test_labs_share_their_providers_and_no_apply_starts_after_a_destroy_has(tmp_path, monkeypatch):
    monkeypatch.setenv("BROKERLAB_CACHE", str(tmp_path / "it's cached"))
    monkeypatch.setenv("TF_WORKSPACE", "theirs")
    monkeypatch.delenv("TF_PLUGIN_CACHE_DIR", raising=False)
    root = Root(tmp_path / "a $lab")
    root.write_program(write_script(tmp_path / "fake", 'echo "$1 $TF_PLUGIN_CACHE_DIR$TF_WORKSPACE"'))
    root.write(root.modules_file, {})
    assert root.run("apply") == f"apply {tmp_path}/it's cached/terraform-providers\n"
    root.modules_file.unlink()
    with pytest.raises(LabError, match="being destroyed"):
        root.run("apply")


def test_an_azure_lab_is_destroyed_as_its_resource_group(tmp_path, terraform_env, monkeypatch):
    monkeypatch.setattr(os, "environ", terraform_env)
    lab = lab_in(tmp_path, kind="azure")
    prepare(lab)
    root = Root.of(lab)
    resources = [
        {
            "module": "module.cluster",
            "mode": "managed",
            "type": kind,
            "name": "this",
            "provider": 'provider["hashicorp/azurerm"].cluster',
            "instances": [{"attributes": {"id": "some-id"}, **key}],
        }
        for kind, key in (("azurerm_resource_group", {}), ("azurerm_managed_disk", {"index_key": "broker-1"}))
    ]
    root.write(root.path / "terraform.tfstate", {"version": 4, "serial": 1, "resources": resources})

    assert teardown.prepare(lab, chosen("azure"), root, print)
    assert [resource.type for resource in state.read(root).resources] == ["azurerm_resource_group"]
    with pytest.raises(
        LabError, match=r"(?s)NOT DESTROYED.*no route.*azurerm_resource_group some-id \(billed\)"
    ):
        teardown.finish(lab, root, "Error: no route")
    assert root.key_file.exists()


def test_a_lab_that_was_never_made_is_destroyed_without_terraform(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "run", None)
    lab = lab_in(tmp_path)
    assert not teardown.prepare(lab, chosen(), Root.of(lab), print)
    teardown.finish(lab, Root.of(lab), "")
    assert not lab.state_dir.exists()
