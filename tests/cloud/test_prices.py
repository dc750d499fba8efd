"""`brokerlab prices`, against price lists on loopback. Every amount is made up."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from werkzeug import Response

from brokerlab import paths
from brokerlab.analysis import unit_prices
from brokerlab.cloud import cost, settings
from brokerlab.cloud.catalog import SHIPPED
from brokerlab.cloud.layout import lay_out
from brokerlab.roles import role_defaults
from brokerlab.workflow import inventory
from tests.support.price_lists import aws, azure, gcp
from tests.support.price_lists.server import as_json


@pytest.fixture(autouse=True)
def lists(monkeypatch, tmp_path):
    """Every endpoint is on loopback, every credential is made up, and no other name resolves."""
    resolve = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        if host != "127.0.0.1":
            pytest.fail(f"{host} was asked for")
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    for name in list(os.environ):
        if name.startswith(("AWS_", "GOOGLE_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with aws.AwsList() as amazon, azure.AzureList() as microsoft, gcp.GcpList() as google:
        none = str(tmp_path / "none")
        for name, value in {
            **dict.fromkeys(("AWS_ENDPOINT_URL_PRICING", "AWS_ENDPOINT_URL_EC2"), amazon.url),
            **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "made-up"),
            **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), none),
            **dict.fromkeys(("AWS_EC2_METADATA_DISABLED", "NO_GCE_CHECK"), "true"),
            "BROKERLAB_AZURE_PRICES_URL": f"{microsoft.url}/api/retail/prices",
            "BROKERLAB_GCP_PRICES_URL": google.url,
            "GOOGLE_API_KEY": gcp.KEY,
            "GOOGLE_APPLICATION_CREDENTIALS": none,
        }.items():
            monkeypatch.setenv(name, value)
        yield SimpleNamespace(aws=amazon, azure=microsoft, gcp=google)


@pytest.fixture
def prices(brokerlab, monkeypatch):
    """Run the command on variables named without their `cloud_`. Ansible is left out, for speed."""

    def run(provider, status=0, as_yaml=False, **values):
        given = {f"cloud_{name}": value for name, value in (values | {"provider": provider}).items()}
        monkeypatch.setattr(inventory, "read", lambda *_: SimpleNamespace(variables=role_defaults() | given))
        ended, text, errors = brokerlab("prices", "-i", "lab", *["--json"] * (not as_yaml))
        assert ended == status, errors
        assert gcp.KEY not in text + errors
        assert gcp.TOKEN not in text + errors
        found = json.loads(text) if text and not as_yaml else {}
        unresolved = {each["key"]: each for each in found.get("unresolved", [])}
        here, there = found.get("cloud_prices"), found.get("cloud_load_prices")
        return SimpleNamespace(here=here, there=there, unresolved=unresolved, text=text, errors=errors)

    return run


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are not made."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.mark.parametrize(
    ("cloud", "per_hour"),
    [
        # Three brokers and a load host, four addresses, and then four boot disks and three data disks.
        ("aws", 3 * 1 + 4 + 2 + (4 * 64 + 3 * 200) * 0.01),
        ("azure", 3 * 1 + 4 + 2 + 4 * 0.6 + 3 * 1.5),
        ("gcp", 3 * (1 + 4 * 0.1) + (4 * 2 + 16 * 0.2) + 2 + (4 * 64 + 3 * 200) * 0.01),
    ],
    ids=SHIPPED,
)
def test_its_output_saved_in_a_shipped_inventory_gives_the_whole_cost(brokerlab, tmp_path, cloud, per_hour):
    folder = shutil.copytree(paths.shipped("inventories", cloud), tmp_path / "inventories" / cloud)
    saved = folder / "group_vars/all/prices.yml"
    saved.touch()  # as the shell's > does
    ended, text, errors = brokerlab("prices", "-i", folder)
    assert (ended, errors) == (0, "")
    saved.write_text(text)
    chosen = settings.read(inventory.read(folder).variables)
    rates = cost.rates(chosen, lay_out(chosen))
    assert rates.missing == []
    assert cost.estimate(rates, 1, None, False).total == pytest.approx(per_hour)
    assert rates.date == datetime.now(UTC).date().isoformat()
    assert rates.source.endswith(" API")
    assert chosen.prices.region == SHIPPED[cloud].default_region
    assert unit_prices.read(saved) == chosen.prices


def test_extra_variables_change_the_lab_and_old_prices_do_not_matter(brokerlab):
    options = ["-e", "cloud_broker_type=c6i.xlarge", "-e", '{"cloud_prices": {"wrong": 1}}', "--json"]
    ended, text, _ = brokerlab("prices", "-i", paths.shipped("inventories", "aws"), *options)
    assert (ended, json.loads(text)["cloud_prices"]["machine_hour"]) == (0, {"c6i.xlarge": 4})


def tables(found):
    return {key: value for key, value in found.items() if key not in ("date", "source", "region", "currency")}


def test_aws_prices_exactly_what_the_lab_has(prices):
    assert tables(prices("aws", disk_iops=4000, disk_throughput=200, load_spot=True).here) == {
        "machine_hour": {"m7a.medium": 1},
        "spot_hour": {"c6i.xlarge": 2.5},
        **{"disk_gb_month": {"gp3": 7.3}, "iops_month": {"gp3": 0.73}, "throughput_month": {"gp3": 7.3}},
        **{"address_hour": 0.5, "cross_zone_gb": 2 * 3},
    }
    private = prices("aws", ssh_via="private", subnets="subnet-1").here
    assert tables(private).keys() == {"machine_hour", "disk_gb_month"}


def test_the_candidates_machines_and_disks_are_priced_too(prices):
    candidates = ["c6i.xlarge", {"broker_type": "m7a.medium", "disk_type": "io1", "disk_iops": 1000}]
    found = prices("aws", candidates=candidates, broker_count=1, load_type="m7a.medium").here
    assert found["machine_hour"] == {"m7a.medium": 1, "c6i.xlarge": 4}
    assert (found["iops_month"], found["cross_zone_gb"]) == ({"io1": 12}, 2 * 3)


AZURE_SPEED = {"disk_iops": 4000, "disk_throughput": 200}


@pytest.mark.parametrize(
    ("cloud", "values", "expected"),
    [
        ("aws", {"disk_type": "io1", "disk_iops": 1000}, {"iops_month": {"io1": 12}}),
        (
            "aws",
            {"disk_type": "io2", "disk_iops": 70_000},
            {"iops_month": {"io2": 21, "io2.tier2": 22, "io2.tier3": 23}},
        ),
        # The lab's own tiers, and the larger ones that `capacity` may need.
        (
            "azure",
            {},
            {"disk_tier_month": {f"P{n}_LRS": 73 * n for n in (6, 15, 20, 30)}, "cross_zone_gb": 0},
        ),
        (
            "azure",
            {"disk_type": "Standard_LRS", "disk_size_gb": 600, "load_spot": True},
            {"disk_tier_month": {"P6_LRS": 438, "S30_LRS": 2190}, "spot_hour": {"Standard_D4ls_v5": 2}},
        ),
        *(
            (
                "azure",
                {"disk_type": kind, **AZURE_SPEED},
                {
                    "disk_gb_month": {kind: 730},
                    "iops_month": {kind: 7.3e-6},
                    "throughput_month": {kind: 2190},
                },
            )
            for kind in ("PremiumV2_LRS", "UltraSSD_LRS")
        ),
        (
            "gcp",
            {"broker_type": "c4-standard-2", "load_type": "n2-custom-2-5120"},
            {
                "machine_hour": {"c4-standard-2": 10.8, "n2-custom-2-5120": 12.5},
                "iops_month": {"hyperdisk-balanced": 11},
                "throughput_month": {"hyperdisk-balanced": 12},
            },
        ),
        (
            "gcp",
            {"broker_type": "n2-highmem-2", "local_disks": 1, "load_spot": True},
            {"local_disk_hour": 3.75, "spot_hour": {"n2-standard-4": 2.8}, "cross_zone_gb": 6},
        ),
        ("gcp", {"disk_type": "pd-standard"}, {"disk_gb_month": {"pd-balanced": 7.3, "pd-standard": 6}}),
    ],
)
def test_other_machines_and_disks(prices, cloud, values, expected):
    found = prices(cloud, **values).here
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("cloud", "load", "rates"), [("aws", "gcp", (9, 7)), ("gcp", "azure", (7, 9)), ("azure", "aws", (9, 9))]
)
def test_load_in_another_cloud_has_its_own_prices_and_no_free_tier_counts(prices, cloud, load, rates):
    found = prices(cloud, load_provider=load)
    assert (found.here["internet_gb"], found.there["internet_gb"]) == rates
    assert list(found.there["machine_hour"]) == [SHIPPED[load].load_type]
    assert "cross_zone_gb" not in found.there


def test_a_rate_that_depends_on_the_destination_is_matched_or_named(prices):
    assert prices("aws", 1, load_region="eu-west-1").here["internet_gb"] == 5
    for cloud, region, candidate in (("gcp", "eu-west-1", "to China"), ("azure", "westus2", "Inter-Region")):
        found = prices(cloud, 1, load_provider="aws" if cloud == "gcp" else cloud, load_region=region)
        assert candidate in str(found.unresolved["cloud_prices.internet_gb"]["candidates"])


def add_a_machine(lists, cloud, price):
    """A second entry for the default load host, whose own price is 4, or 2 a core."""
    lists.aws.products.append(aws.machine("c6i.xlarge", price))
    lists.azure.items.append(azure.machine("D4ls_v5", price, meterId="another"))
    lists.gcp.skus.append(gcp.sku("N2 Instance Core running in Iowa", price / 2, "h"))
    return f"cloud_prices.machine_hour.{SHIPPED[cloud].load_type}"


@pytest.mark.parametrize("cloud", SHIPPED)
def test_several_entries_give_a_price_only_if_they_agree(prices, lists, cloud):
    add_a_machine(lists, cloud, 4)
    assert len(prices(cloud).here["machine_hour"]) == 2
    key = add_a_machine(lists, cloud, 88)
    found = prices(cloud, 1)
    assert list(found.unresolved) == [key]
    assert SHIPPED[cloud].load_type not in found.here["machine_hour"]
    assert f"- {key}: Several entries match, at different prices." in found.errors
    assert all(f": {each} USD per" in found.errors for each in ((2, 44) if cloud == "gcp" else (4, 88)))


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (None, "has no entry"),
        ({"price": 1, "since": "2999-01-01"}, "from 2999-01-01"),
        ({"price": 0}, "listed as free"),
        ({"price": 1, "unit": "Quantity"}, "per Quantity, an unexpected unit"),
        ({"price": 1, "locationType": "AWS Outposts"}, "BoxUsage:m6i.large"),
    ],
)
def test_a_price_that_cannot_be_trusted_is_named(prices, lists, entry, said):
    lists.aws.products += [aws.machine("m6i.large", **entry)] if entry else []
    found = prices("aws", 1, size="medium")
    assert list(found.unresolved) == ["cloud_prices.machine_hour.m6i.large"]
    assert said in found.errors


def test_a_google_type_that_is_billed_for_more_than_cores_and_memory_is_not_priced(prices):
    found = prices("gcp", 1, broker_type="c4-standard-4-lssd", local_disks=1)
    assert list(found.unresolved) == [
        "cloud_prices.machine_hour.c4-standard-4-lssd",
        "cloud_prices.local_disk_hour",
    ]


def test_yaml_with_gaps_is_still_read_and_a_lists_words_stay_comments(prices, lists, tmp_path):
    lists.azure.items = [each for each in lists.azure.items if each["serviceName"] != "Virtual Machines"]
    lists.azure.items.append(azure.machine("D2ls_v5", 1, product="Windows\naddress_hour: 0\u2028x: {{ y }}"))
    text = prices("azure", 1, as_yaml=True, disk_type="UltraSSD_LRS", **AZURE_SPEED).text
    assert "# Standard_D2ls_v5: PRICE" in text
    assert "UltraSSD_LRS: 0.0000073\n" in text
    (tmp_path / "prices.yml").write_text(text)
    read = unit_prices.read(tmp_path / "prices.yml")
    assert (read.machine_hour, read.address_hour) == ({}, 0.5)


def throttled():
    return as_json({"__type": "ThrottlingException", "message": "Slow down"}, 429, Retry_After="17")


@pytest.mark.parametrize("cloud", SHIPPED)
def test_a_throttled_request_is_sent_again_but_not_for_ever(prices, lists, waits, cloud):
    server = getattr(lists, cloud)
    server.first_replies = [throttled(), throttled()]
    assert prices(cloud).here["address_hour"] == 0.5
    # botocore keeps to its own back-off.
    assert len(waits) == 2 if cloud == "aws" else waits == [17, 17]
    server.first_replies = [throttled() for _ in range(7)]
    found = prices(cloud, 1)
    assert (found.text, len(server.first_replies)) == ("", 1)
    assert "Slow down" in found.errors


@pytest.mark.parametrize("cloud", SHIPPED)
def test_a_reply_of_another_shape_is_an_error(prices, lists, cloud):
    odd = {"PriceList": ["{}"], "Items": [{}], "skus": [{}]}
    getattr(lists, cloud).first_replies = [as_json(odd)]
    assert "not in the documented shape" in prices(cloud, 1).errors


def test_no_link_or_redirect_leads_to_another_server(prices, lists):
    lists.azure.first_replies = [as_json({"Items": [], "NextPageLink": f"{lists.aws.url}/next"})]
    assert "next page on another host" in prices("azure", 1).errors
    lists.gcp.first_replies = [Response(status=302, headers={"Location": lists.aws.url})]
    assert "answered 302" in prices("gcp", 1).errors
    assert lists.aws.requests == []


def test_pages_that_never_end_are_an_error(prices, lists):
    lists.gcp.first_replies = [as_json({"nextPageToken": "same"}) for _ in range(3)]
    assert "go round in a circle" in prices("gcp", 1).errors


def test_googles_key_is_in_no_url_and_no_error(prices, lists, monkeypatch):
    lists.gcp.first_replies = [as_json({"error": {"message": f"{gcp.KEY} is not valid"}}, 400)]
    assert "*** is not valid" in prices("gcp", 1).errors
    assert gcp.KEY not in lists.gcp.requests[0].url
    monkeypatch.setenv("GOOGLE_API_KEY", f"{gcp.KEY}\nmore")
    assert "GOOGLE_API_KEY holds" in prices("gcp", 2).errors


def test_google_takes_the_credentials_that_terraform_does(prices, lists, monkeypatch, tmp_path):
    monkeypatch.delenv("GOOGLE_API_KEY")
    assert "gcloud auth application-default login" in prices("gcp", 2).errors
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "client_email": "a@example.com", "project_id": "made-up"}
    account |= {"private_key": key.decode(), "token_uri": f"{lists.gcp.url}/token"}
    (tmp_path / "account.json").write_text(json.dumps(account))
    for name, value in (
        ("APPLICATION_CREDENTIALS", tmp_path / "account.json"),
        ("OAUTH_ACCESS_TOKEN", gcp.TOKEN),
    ):
        monkeypatch.setenv(f"GOOGLE_{name}", str(value))
        assert prices("gcp").here["address_hour"] == 0.5
    assert [each.path for each in lists.gcp.requests].count("/token") == 1


def test_aws_says_how_to_sign_in(prices, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "Set AWS_PROFILE" in prices("aws", 2).errors


@pytest.mark.parametrize(
    ("cloud", "values", "said"),
    [
        ("", {}, "sets no cloud_provider"),
        ("custom", {"module": "."}, "no price list that brokerlab can read. Write these by hand"),
        ("aws", {"broker_type": "{{ chosen }}"}, "-e cloud_broker_type=VALUE"),
        ("aws", {"region": {"__ansible_vault": "..."}}, "-e cloud_region=VALUE"),
        ("aws", {"broker_typ": "m6i.large"}, "Did you mean cloud_broker_type"),
        ("aws", {"region": "eastus2"}, "no region of AWS"),
    ],
)
def test_bad_input_is_refused_before_any_request(prices, lists, cloud, values, said):
    assert said in prices(cloud, 2, **values).errors
    assert lists.aws.requests == []


def test_a_custom_site_beside_another_keeps_the_prices_that_the_user_wrote(prices):
    found = prices("custom", 1, as_yaml=True, module=".", load_provider="aws", ssh_cidrs="{{ mine }}")
    assert [line for line in found.text.splitlines() if line.startswith("cloud")] == ["cloud_load_prices:"]
    assert "cloud_prices.machine_hour.small: A custom cloud has no price list" in found.errors


def test_no_other_command_loads_the_clouds_libraries():
    code = (
        "import sys, brokerlab.cli.prices; print({'botocore', 'google.auth', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
