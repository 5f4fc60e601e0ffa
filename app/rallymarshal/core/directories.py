"""The platform's per-user data, state and log directories."""

from platformdirs import PlatformDirs


def get_user_directories() -> PlatformDirs:
    return PlatformDirs("rally-marshal", appauthor=False)
