"""What brokerlab knows of each cloud: its regions, its provider, and the machines behind each size."""

from dataclasses import dataclass
from typing import Literal

SizeName = Literal["small", "medium", "large"]


@dataclass(frozen=True)
class Size:
    brokers: int
    cores: int
    disk_gb: int


SIZES = {"small": Size(3, 1, 200), "medium": Size(3, 2, 400), "large": Size(5, 2, 400)}


@dataclass(frozen=True)
class Cloud:
    title: str
    provider: str
    provider_version: str
    default_region: str
    regions: str
    # By a size's cores, with 4 GiB for each. None of these is burstable.
    broker_types: dict[int, str]
    load_type: str
    # Each disk type, with the IOPS and MB/s that its price by size includes. None: it cannot be set.
    disk_types: dict[str, tuple[int | None, int | None]]
    sign_in: str


_FIXED = (None, None)

CLOUDS = {
    "aws": Cloud(
        title="AWS",
        provider="aws",
        provider_version="6.46.0",
        default_region="us-east-2",
        regions="""
            af-south-1 ap-east-1 ap-east-2 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1
            ap-south-2 ap-southeast-1 ap-southeast-2 ap-southeast-3 ap-southeast-4 ap-southeast-5
            ap-southeast-6 ap-southeast-7 ca-central-1 ca-west-1 eu-central-1 eu-central-2 eu-north-1
            eu-south-1 eu-south-2 eu-west-1 eu-west-2 eu-west-3 il-central-1 me-central-1 me-south-1
            mx-central-1 sa-east-1 sa-west-1 us-east-1 us-east-2 us-west-1 us-west-2
        """,
        broker_types={1: "m7a.medium", 2: "m6i.large"},
        load_type="c6i.xlarge",
        disk_types={
            "gp3": (3000, 125),
            "gp2": _FIXED,
            "io1": (0, None),
            "io2": (0, None),
            "st1": _FIXED,
            "sc1": _FIXED,
        },
        sign_in="Set AWS_PROFILE (after `aws sso login`, if you use SSO), or AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY.",
    ),
    "azure": Cloud(
        title="Azure",
        provider="azurerm",
        provider_version="4.74.0",
        default_region="eastus2",
        regions="""
            australiacentral australiaeast australiasoutheast austriaeast belgiumcentral brazilsouth
            canadacentral canadaeast centralindia centralus chilecentral eastasia eastus eastus2
            francecentral germanywestcentral indonesiacentral israelcentral italynorth japaneast japanwest
            koreacentral koreasouth malaysiawest mexicocentral newzealandnorth northcentralus northeurope
            norwayeast polandcentral qatarcentral southafricanorth southcentralus southeastasia southindia
            spaincentral swedencentral switzerlandnorth uaenorth uksouth ukwest westcentralus westeurope
            westindia westus westus2 westus3
        """,
        # The D series has nothing smaller than the two threads of one core.
        broker_types={1: "Standard_D2ls_v5", 2: "Standard_D2s_v5"},
        load_type="Standard_D4ls_v5",
        disk_types={
            "Premium_LRS": _FIXED,
            "Premium_ZRS": _FIXED,
            "PremiumV2_LRS": (3000, 125),
            "StandardSSD_LRS": _FIXED,
            "StandardSSD_ZRS": _FIXED,
            "Standard_LRS": _FIXED,
            "UltraSSD_LRS": (0, 0),
        },
        sign_in="Run `az login`, or set ARM_CLIENT_ID, ARM_CLIENT_SECRET and ARM_TENANT_ID. "
        "Name the subscription in cloud_account or ARM_SUBSCRIPTION_ID.",
    ),
    "gcp": Cloud(
        title="GCP",
        provider="google",
        provider_version="7.33.0",
        default_region="us-central1",
        regions="""
            africa-south1 asia-east1 asia-east2 asia-northeast1 asia-northeast2 asia-northeast3 asia-south1
            asia-south2 asia-southeast1 asia-southeast2 australia-southeast1 australia-southeast2
            europe-central2 europe-north1 europe-north2 europe-southwest1 europe-west1 europe-west2
            europe-west3 europe-west4 europe-west6 europe-west8 europe-west9 europe-west10 europe-west12
            me-central1 me-central2 me-west1 northamerica-northeast1 northamerica-northeast2
            northamerica-south1 southamerica-east1 southamerica-west1 us-central1 us-east1 us-east4 us-east5
            us-south1 us-west1 us-west2 us-west3 us-west4
        """,
        broker_types={1: "t2d-standard-1", 2: "n2-standard-2"},
        load_type="n2-standard-4",
        disk_types={
            "pd-balanced": _FIXED,
            "pd-ssd": _FIXED,
            "pd-standard": _FIXED,
            "pd-extreme": (0, None),
            "hyperdisk-balanced": (3000, 140),
            "hyperdisk-extreme": (0, None),
            "hyperdisk-throughput": (None, 0),
        },
        sign_in="Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS. "
        "Name the project in cloud_account or GOOGLE_PROJECT.",
    ),
}
