from tests.job.conftest import workspace

__all__ = ["workspace"]
