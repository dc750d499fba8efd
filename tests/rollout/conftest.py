import pytest

from brokerlab.production.cluster import Cluster
from tests.rollout.real import admin_agent
from tests.support import foreign


@pytest.fixture(scope="module")
def cluster(request):
    """Of the kind that the module's MODE names. Each test leaves it as it found it."""
    with foreign.start(request.module.MODE) as started:
        yield started


@pytest.fixture(scope="module")
def shared_agent(cluster):
    with admin_agent(cluster.launch) as kafka:
        yield kafka


@pytest.fixture
def one_agent(shared_agent, monkeypatch):
    """Spares each operation the start of an admin agent, which keeps no state and is most of its cost."""
    monkeypatch.setattr("brokerlab.production.cluster.start_agent", lambda *_: shared_agent)
    monkeypatch.setattr(Cluster, "close", lambda _: None)
    return shared_agent
