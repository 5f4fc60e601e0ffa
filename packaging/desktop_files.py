"""The icons and the macOS application bundle of the standalone build."""

import plistlib
import shutil
import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader

APPLICATION_NAME = "Rally Marshal"
BUNDLE_IDENTIFIER = "org.rallymarshal.RallyMarshal"
ICO_SIZES = (16, 24, 32, 48, 64, 256)
ICNS_TYPES = {32: b"ic11", 64: b"ic12", 128: b"ic07", 256: b"ic08", 512: b"ic09", 1024: b"ic10"}


def render_png(svg_path: Path, size: int) -> bytes:
    reader = QImageReader(str(svg_path))
    reader.setScaledSize(QSize(size, size))
    if not reader.read().save(buffer := QBuffer(), "PNG"):
        raise ValueError(f"{svg_path} can't be rendered: {reader.errorString()}")
    return bytes(buffer.data().data())


def create_ico(svg_path: Path) -> bytes:
    """Return a Windows icon with each of ICO_SIZES. Qt's icon writers store only one size."""
    header, images = struct.pack("<3H", 0, 1, len(ICO_SIZES)), b""
    for size in ICO_SIZES:
        png, offset = render_png(svg_path, size), 6 + 16 * len(ICO_SIZES) + len(images)
        header += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(png), offset)
        images += png
    return header + images


def create_icns(svg_path: Path) -> bytes:
    def pack_block(block_type: bytes, content: bytes) -> bytes:
        return struct.pack(">4sI", block_type, 8 + len(content)) + content

    blocks = (pack_block(code, render_png(svg_path, size)) for size, code in ICNS_TYPES.items())
    return pack_block(b"icns", b"".join(blocks))


def list_executable_options(
    platform: str, program_name: str, svg_path: Path, icon_directory: Path
) -> list[dict[str, object]]:
    """Return the arguments of each cx_Freeze Executable, and write any icon to icon_directory."""
    if platform != "win32":
        return [{"target_name": program_name}]
    icon_path = icon_directory / f"{program_name}.ico"
    icon_path.write_bytes(create_ico(svg_path))
    return [
        {"target_name": program_name, "base": "console", "icon": icon_path},
        {"target_name": f"{program_name}-gui", "base": "gui", "icon": icon_path},
    ]


def create_app_bundle(executable: Path, svg_path: Path, version: str) -> Path:
    """Move executable's directory into a bundle beside it, and return executable's new path.

    The layout is that of cx_Freeze's bdist_mac, which can't package an existing build.
    """
    bundle = executable.parent.with_name(f"{APPLICATION_NAME}.app")
    shutil.rmtree(bundle, ignore_errors=True)
    binary_directory = bundle / "Contents" / "MacOS"
    binary_directory.mkdir(parents=True)
    resources = executable.parent.rename(bundle / "Contents" / "Resources")
    for directory in resources.glob("*/"):
        (binary_directory / directory.name).symlink_to(Path("..", "Resources", directory.name))
    (resources / "icon.icns").write_bytes(create_icns(svg_path))
    campaign_type = f"{BUNDLE_IDENTIFIER}.campaign"
    properties = {
        "CFBundleName": APPLICATION_NAME,
        "CFBundleIdentifier": BUNDLE_IDENTIFIER,
        "CFBundleExecutable": executable.name,
        "CFBundleIconFile": "icon.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": version,
        "CFBundleVersion": version,
        "NSHighResolutionCapable": True,
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": f"{APPLICATION_NAME} campaign",
                "CFBundleTypeRole": "Editor",
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [campaign_type],
            }
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": campaign_type,
                "UTTypeConformsTo": ["public.data", "public.content"],
                "UTTypeTagSpecification": {"public.filename-extension": ["rally"]},
            }
        ],
    }
    (bundle / "Contents" / "Info.plist").write_bytes(plistlib.dumps(properties))
    return (resources / executable.name).rename(binary_directory / executable.name)
