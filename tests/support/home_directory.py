"""Redirects the per-user directories, so that a run never touches the real user's files."""


def get_home_variables(home):
    """Return the environment variables that put every platform's user directories under home."""
    subdirectories = {
        **{f"XDG_{name}_HOME": name.lower() for name in ("CONFIG", "DATA", "STATE", "CACHE")},
        "XDG_DOCUMENTS_DIR": "Documents",
        # On Windows platformdirs asks the shell, which ignores APPDATA and LOCALAPPDATA.
        "WIN_PD_OVERRIDE_APPDATA": "config",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": "data",
        "WIN_PD_OVERRIDE_PERSONAL": "Documents",
    }
    variables = {name: str(home / subdirectory) for name, subdirectory in subdirectories.items()}
    return variables | {"HOME": str(home), "USERPROFILE": str(home)}


def redirect_home(monkeypatch, home):
    for name, value in get_home_variables(home).items():
        monkeypatch.setenv(name, value)
