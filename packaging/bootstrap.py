"""Install Rally Marshal in a virtual environment, then run it or its tests.

python3 packaging/bootstrap.py run [ARGUMENTS]     start rally-marshal
python3 packaging/bootstrap.py test [ARGUMENTS]    run pytest
python3 packaging/bootstrap.py check               run ruff, mypy and import-linter
python3 packaging/bootstrap.py bench [ARGUMENTS]   run the benchmarks
python3 packaging/bootstrap.py screenshots         generate the screenshots in docs/
python3 packaging/bootstrap.py standalone          build dist/rally-marshal, which needs no Python
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS_PATH = PROJECT_ROOT / "packaging" / "pins.txt"
VENV_DIRECTORY = PROJECT_ROOT / ".venv"
SCRIPTS_DIRECTORY = VENV_DIRECTORY / ("Scripts" if os.name == "nt" else "bin")
VENV_PYTHON = str(SCRIPTS_DIRECTORY / "python")

TOOL_PACKAGES = {"bench": "benchmarks", "screenshots": "screenshots"}  # Packages under tests/.

CHECK_COMMANDS = [
    # Each platform has its own cache, which a run for another platform would invalidate.
    *(
        f"mypy --platform {platform} --cache-dir .mypy_cache/{platform}"
        for platform in ("linux", "win32", "darwin")
    ),
    "ruff check",
    "ruff format --check",
    "lint-imports",
]

# Each library that Qt loads on Linux, and its package on Debian and Ubuntu.
QT_SYSTEM_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def print_status(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run_command(*command: str) -> bool:
    """Run command in PROJECT_ROOT, and return whether its exit status is 0."""
    # stdout is reserved for rally-marshal, which may print JSON to it.
    return subprocess.call(command, stdout=sys.stderr, cwd=PROJECT_ROOT) == 0


def run_check(command: str) -> bool:
    """Run command from the virtual environment, print it with its output, and return success."""
    name, *flags = command.split()
    process = subprocess.run(
        [SCRIPTS_DIRECTORY / name, *flags], cwd=PROJECT_ROOT, capture_output=True
    )
    print_status(f"$ {command}\n{(process.stdout + process.stderr).decode(errors='replace')}")
    return process.returncode == 0


def install_system_packages(packages: list, reason: str) -> bool:
    """Print the apt-get command for packages, and run it as root or if the user confirms."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    apt = ["apt-get"] if is_root else ["sudo", "apt-get"]
    print_status(f"{reason} On Debian or Ubuntu:\n  {' '.join([*apt, 'install', *packages])}")
    if not shutil.which("apt-get"):
        return False
    if not is_root and not (sys.stdin.isatty() and input("Run that now? [y/N] ").lower() == "y"):
        return False
    run_command(*apt, "update", "-qq")
    return run_command(*apt, "install", "-y", "-qq", *packages)


def can_load_library(library_name: str) -> bool:
    try:
        ctypes.CDLL(library_name)
    except OSError:
        return False
    return True


def ensure_qt_libraries() -> None:
    stamp_path = VENV_DIRECTORY / "has-qt-libraries"
    if sys.platform == "linux" and not stamp_path.exists():
        missing_packages = [
            package for name, package in QT_SYSTEM_PACKAGES.items() if not can_load_library(name)
        ]
        reason = "Qt requires shared libraries that are not installed."
        if not missing_packages or install_system_packages(missing_packages, reason):
            stamp_path.touch()


def create_venv() -> None:
    command = (sys.executable, "-m", "venv", "--clear", str(VENV_DIRECTORY))
    if run_command(*command):
        return
    is_installed = install_system_packages(["python3-venv"], "Python's venv module failed.")
    if not (is_installed and run_command(*command)):
        sys.exit(f"Could not create the virtual environment in {VENV_DIRECTORY}.")


def ensure_installed(extra: str = "") -> None:
    """Install the project with the optional dependency group extra, unless it is up to date."""
    project_file = PROJECT_ROOT / "pyproject.toml"
    inputs = CONSTRAINTS_PATH.read_bytes() + project_file.read_bytes() + bytes(PROJECT_ROOT)
    digest = hashlib.sha256(inputs).hexdigest()
    extra_stamp = VENV_DIRECTORY / f"has-{extra or 'product'}"
    base_stamp = VENV_DIRECTORY / "has-product"

    def is_up_to_date(stamp: Path) -> bool:
        return stamp.exists() and stamp.read_text() == digest and bool(shutil.which(VENV_PYTHON))

    if not is_up_to_date(extra_stamp):
        print_status("Installing Rally Marshal's dependencies. This requires network access, once.")
        if not is_up_to_date(base_stamp):
            create_venv()
        pip = (VENV_PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
        pinned_wheels = ("--only-binary", ":all:", "--constraint", str(CONSTRAINTS_PATH))
        if not run_command(*pip, *pinned_wheels, "-e", f".[{extra}]" if extra else "."):
            sys.exit("pip install failed with the error above. Run this command again to retry.")
        # pip does not byte-compile an editable install.
        run_command(VENV_PYTHON, "-m", "compileall", "-q", "app", "ui", "resources")
        base_stamp.write_text(digest)
        extra_stamp.write_text(digest)
    ensure_qt_libraries()


def exec_python(*arguments: str) -> int:
    """Replace this process with VENV_PYTHON. On Windows, run it and return its exit status."""
    command = (VENV_PYTHON, *arguments)
    if os.name != "nt":
        os.execv(VENV_PYTHON, command)
    return subprocess.call(command)


def main(arguments: list) -> int:
    # This file must use only syntax that older interpreters parse, or they never reach this check.
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("Rally Marshal needs Python 3.15 or later.")
    subcommand, *forwarded_arguments = arguments or [""]
    if subcommand == "run":
        ensure_installed()
        return exec_python("-m", "rallymarshal_ui", *forwarded_arguments)
    if subcommand == "test":
        ensure_installed("test")
        os.chdir(PROJECT_ROOT)
        return exec_python("-m", "pytest", *forwarded_arguments)
    if subcommand in TOOL_PACKAGES:
        ensure_installed("test")
        os.chdir(PROJECT_ROOT / "tests")
        return exec_python("-m", TOOL_PACKAGES[subcommand], *forwarded_arguments)
    if subcommand == "check":
        ensure_installed("checks")
        with ThreadPoolExecutor(os.process_cpu_count()) as executor:
            results = list(executor.map(run_check, CHECK_COMMANDS))
        return 0 if all(results) else 1
    if subcommand == "standalone":
        ensure_installed("standalone")
        # cx_Freeze searches PATH for patchelf, which pip installs in SCRIPTS_DIRECTORY.
        os.environ["PATH"] = os.pathsep.join([str(SCRIPTS_DIRECTORY), *os.get_exec_path()])
        return exec_python(str(PROJECT_ROOT / "packaging" / "freeze.py"))
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
