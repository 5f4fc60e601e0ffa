"""Build the standalone program with cx_Freeze. `bootstrap.py standalone` runs this script.

An optional argument names the directory to build in, instead of dist/.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from bootstrap import PROJECT_ROOT, QT_SYSTEM_PACKAGES
from cx_Freeze import Executable, Freezer
from desktop_files import create_app_bundle, list_executable_options

PROGRAM_NAME = "rally-marshal"
DIST_DIRECTORY = Path(sys.argv[1]).absolute() if sys.argv[1:] else PROJECT_ROOT / "dist"
OUTPUT_DIRECTORY = DIST_DIRECTORY / PROGRAM_NAME
LIBRARY_DIRECTORY = OUTPUT_DIRECTORY / "lib"
ICON_PATH = PROJECT_ROOT / "resources/rallymarshal_resources/icons/rally-marshal.svg"

EXCLUDED_MODULES = [
    *("tkinter", "pytest", "hypothesis", "mypy", "pygments", "rich", "setuptools", "IPython"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "pyqtgraph.jupyter", "pyqtgraph.flowchart"),
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Sql", "Designer", "Help")),
]
# Searched for in each file's POSIX path, relative to LIBRARY_DIRECTORY.
EXCLUDED_FILE_PATTERN = re.compile(
    r"Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs|Sql)"
    r"|/translations/"
    r"|/plugins/(tls|networkinformation|egldeviceintegrations|generic)/"
    r"|/plugins/platforms/(lib)?q(vnc|eglfs|linuxfb|minimal|vkkhrdisplay)"
    r"|/plugins/imageformats/(lib)?q(gif|icns|pdf|tga|tiff|wbmp|webp)"
    r"|virtualkeyboard|qgtk3|Wayland(Egl)?Compositor|wayland-graphics-integration-server"
    # cx_Freeze's charset_normalizer hook copies the mypyc runtime of any package, such as mypy's.
    r"|^[0-9a-f]+__mypyc\."
)
# The import dialog offers cp932 and gb18030, whose extension modules cx_Freeze does not detect.
CJK_CODEC_MODULES = [
    "_multibytecodec",
    *(f"_codecs_{name}" for name in ("cn", "hk", "iso2022", "jp", "kr", "tw")),
]
# Qt's X11 plugin links to these libraries, which many desktop installations lack.
BUNDLED_SYSTEM_LIBRARIES = [
    *(name for name in QT_SYSTEM_PACKAGES if name.startswith(("libxcb-", "libxkbcommon"))),
    "libxcb-util.so.1",
]


def freeze_program(icon_directory: Path) -> None:
    """Freeze the packages and data files that pyproject.toml lists for the wheel."""
    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    package_directories = [PROJECT_ROOT / path for path in wheel["packages"]]
    entry_script = next(path for root in package_directories for path in root.glob("__main__.py"))
    # Alembic loads env.py and the revisions from source files, which cx_Freeze does not copy.
    migration_files = [
        (path, LIBRARY_DIRECTORY / path.relative_to(root.parent))
        for root in package_directories
        for path in root.glob("**/migrations/**/*.py")
    ]
    executables = list_executable_options(sys.platform, PROGRAM_NAME, ICON_PATH, icon_directory)
    Freezer(
        [Executable(entry_script, **options) for options in executables],
        target_dir=OUTPUT_DIRECTORY,
        path=[*(str(root.parent) for root in package_directories), *sys.path],
        # `packages` includes every submodule, whether it is imported eagerly, lazily or by name.
        packages=[*(root.name for root in package_directories), "sqlalchemy.dialects.sqlite"],
        excludes=EXCLUDED_MODULES,
        includes=CJK_CODEC_MODULES,
        silent=1,
    ).freeze()
    for source, target in migration_files:
        target.parent.mkdir(exist_ok=True)
        shutil.copy(source, target)
    for source, target in wheel["force-include"].items():
        shutil.copytree(PROJECT_ROOT / source, LIBRARY_DIRECTORY / target)


def remove_excluded_files() -> None:
    for path in list(LIBRARY_DIRECTORY.rglob("*")):
        relative_path = path.relative_to(LIBRARY_DIRECTORY).as_posix()
        if not path.is_dir() and EXCLUDED_FILE_PATTERN.search(relative_path):
            path.unlink()


def copy_x11_libraries() -> None:
    """Copy BUNDLED_SYSTEM_LIBRARIES to Qt's library directory, which is on the plugin's rpath."""
    plugin_path = next(LIBRARY_DIRECTORY.rglob("libqxcb.so"))
    qt_library_directory = next(LIBRARY_DIRECTORY.rglob("libQt6XcbQpa.so*")).parent
    ldd_output = subprocess.check_output(["ldd", plugin_path], text=True)
    for library_name, path in re.findall(r"(\S+) => (/\S+)", ldd_output):
        if library_name in BUNDLED_SYSTEM_LIBRARIES:
            shutil.copy(path, qt_library_directory / library_name)


def copy_linux_desktop_files() -> None:
    for path in (ICON_PATH, *(PROJECT_ROOT / "packaging" / "linux").iterdir()):
        shutil.copy(path, OUTPUT_DIRECTORY)


def main() -> None:
    with tempfile.TemporaryDirectory() as icon_directory:
        freeze_program(Path(icon_directory))
    remove_excluded_files()
    if sys.platform == "linux":
        copy_x11_libraries()
        copy_linux_desktop_files()
    # cx_Freeze reports success even if a required module is missing.
    executable, product = OUTPUT_DIRECTORY / PROGRAM_NAME, OUTPUT_DIRECTORY
    version = subprocess.check_output([executable, "--version"], text=True).split()[-1]
    if sys.platform == "darwin":
        executable = create_app_bundle(executable, ICON_PATH, version)
        subprocess.run([executable, "--version"], check=True)
        product = executable.parents[2]
    print(f"Built version {version} in {product}. Copy all of it to the referee's computer.")


if __name__ == "__main__":
    main()
