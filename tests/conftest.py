import datetime
import os

import pytest
from hypothesis import HealthCheck, settings

from rallymarshal.campaign.events import dates
from rallymarshal.campaign.service import Campaign
from support.home_directory import redirect_home

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["WAKEPY_FAKE_SUCCESS"] = "1"  # Prevents wakepy from calling the real desktop session.

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def fixed_date(monkeypatch):
    monkeypatch.setattr(dates, "get_today", lambda: datetime.date(2037, 3, 14))


@pytest.fixture(autouse=True, scope="session")
def session_home(tmp_path_factory):
    """Isolate module-scoped fixtures too, which run before empty_home."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        redirect_home(monkeypatch, tmp_path_factory.mktemp("session-home"))
        yield


@pytest.fixture(autouse=True)
def empty_home(tmp_path_factory, monkeypatch):
    """Isolate the test's settings and backups from the real user's and from other tests'."""
    home = tmp_path_factory.mktemp("home")
    redirect_home(monkeypatch, home)
    return home


@pytest.fixture
def campaign(tmp_path):
    with Campaign.create_file(tmp_path / "test.rally", seed="test") as campaign:
        yield campaign
