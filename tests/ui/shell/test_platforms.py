"""The behavior that Windows and macOS need, simulated on any platform."""

import runpy
import sys
from pathlib import Path, PureWindowsPath
from plistlib import loads
from types import SimpleNamespace

import pytest
from platformdirs.macos import MacOS
from platformdirs.windows import Windows
from PySide6.QtGui import QImageReader

from rallymarshal.campaign.service import Campaign
from rallymarshal_resources import ROOT
from rallymarshal_ui import launch
from rallymarshal_ui.dialogs.import_export import printing
from support.home_directory import redirect_home
from support.launches import run_application

SVG_PATH = ROOT / "icons" / "rally-marshal.svg"


@pytest.fixture(scope="module")
def desktop_files():
    path = Path(__file__).parents[3] / "packaging" / "desktop_files.py"
    return SimpleNamespace(**runpy.run_path(str(path)))


def read_icon_sizes(path):
    reader, sizes = QImageReader(str(path)), []
    for index in range(reader.imageCount()):
        reader.jumpToImage(index)
        sizes.append(reader.read().width())
    return sorted(sizes)


@pytest.mark.parametrize("directories_type", [Windows, MacOS])
def test_every_user_directory_is_redirected(directories_type, monkeypatch, tmp_path):
    home = PureWindowsPath("C:/Temp/home") if directories_type is Windows else tmp_path
    redirect_home(monkeypatch, home)
    directories = directories_type("rally-marshal", appauthor=False)
    for name in ("config", "data", "state", "cache", "log", "documents"):
        assert type(home)(getattr(directories, f"user_{name}_dir")).is_relative_to(home)


def test_campaign_with_a_device_name_gets_a_portable_file_name(driver, empty_home):
    driver.press_keys("Ctrl+Shift+N")
    driver.enter_texts("Con")
    campaign = driver.session.campaign
    assert (campaign.info.name, campaign.file.path) == ("Con", empty_home / "Con_.rally")


@pytest.mark.parametrize(
    ("platform", "expected"),
    [("win32", "windows"), ("darwin", "offscreen"), ("linux", "offscreen")],
)
def test_command_line_pdf_uses_a_plugin_with_system_fonts(monkeypatch, platform, expected):
    plugins = []

    def create_application(arguments):
        plugins.append(arguments[-1])

    create_application.instance = lambda: None
    monkeypatch.setattr(printing, "QGuiApplication", create_application)
    monkeypatch.setattr(printing, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(printing, "render_pdf", lambda document, progress: b"")
    printing.render_pdf_headless(None, None)
    assert plugins == [expected]


def test_windowed_program_runs_a_command_without_streams(campaign, monkeypatch):
    campaign.close()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", ["rally-marshal-gui", "check", str(campaign.file.path)])
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        exit_status = launch.main()
        sys.stdout.close()
        sys.stderr.close()
    assert exit_status == 0


def test_file_open_event_opens_a_campaign_and_logoff_closes_it(campaign, tmp_path):
    campaign.close()
    Campaign.create_file(tmp_path / "Other.rally").close()
    script = """
        from PySide6.QtGui import QFileOpenEvent
        def open_from_finder():
            application.sendEvent(application, QFileOpenEvent(str(Path("Other.rally").resolve())))
            application.processEvents()
            print(window.session.campaign.info.name)
        driver.press_keys("Ctrl+T")
        open_from_finder()
        print(driver.message)
        driver.press_keys("Esc")
        open_from_finder()
        application.aboutToQuit.connect(lambda: print(window.session))
        QTimer.singleShot(0, application.exit)  # Like a logoff, this closes no window.
        application.exec()
    """
    process = run_application(tmp_path, script)
    expected = ["test", "Finish the current dialog, then open Other.rally again.", "Other", "None"]
    assert (process.returncode, process.stdout.splitlines()) == (0, expected), process.stderr


def test_windows_build_has_two_programs_with_an_icon(desktop_files, tmp_path):
    options = desktop_files.list_executable_options("win32", "rally-marshal", SVG_PATH, tmp_path)
    icon_path = tmp_path / "rally-marshal.ico"
    assert options == [
        {"target_name": "rally-marshal", "base": "console", "icon": icon_path},
        {"target_name": "rally-marshal-gui", "base": "gui", "icon": icon_path},
    ]
    assert read_icon_sizes(icon_path) == [16, 24, 32, 48, 64, 256]


@pytest.mark.skipif(sys.platform == "win32", reason="Requires symbolic links")
def test_app_bundle_has_an_icon_and_owns_rally_files(desktop_files, tmp_path):
    (tmp_path / "build" / "lib").mkdir(parents=True)
    (tmp_path / "build" / "lib" / "library.zip").write_text("modules")
    (executable := tmp_path / "build" / "rally-marshal").touch()
    executable = desktop_files.create_app_bundle(executable, SVG_PATH, "1.2")
    contents = tmp_path / "Rally Marshal.app" / "Contents"
    properties = loads((contents / "Info.plist").read_bytes())
    assert executable == contents / "MacOS" / properties["CFBundleExecutable"]
    assert (executable.parent / "lib" / "library.zip").read_text() == "modules"
    icon_path = contents / "Resources" / properties["CFBundleIconFile"]
    assert read_icon_sizes(icon_path) == [32, 64, 128, 256, 512, 1024]
    (file_type,) = properties["UTExportedTypeDeclarations"]
    assert file_type["UTTypeTagSpecification"] == {"public.filename-extension": ["rally"]}
    (document_type,) = properties["CFBundleDocumentTypes"]
    assert document_type["LSItemContentTypes"] == [file_type["UTTypeIdentifier"]]
