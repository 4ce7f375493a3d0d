import pytest
from review.busy_project import put_to_work


@pytest.fixture
def busy_project(project):
    return put_to_work(project)


@pytest.fixture(scope="session")
def shared_busy_project(shared_project, tmp_path_factory):
    """For tests that change nothing."""
    return put_to_work(type(shared_project)(tmp_path_factory.mktemp("busy").resolve()))
