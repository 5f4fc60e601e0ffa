#!/bin/sh
# Installs the desktop entry, icon and .rally MIME type for the current user. Does not require root.
set -eu
program_directory=$(cd "$(dirname "$0")" && pwd)
data_directory=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data_directory/applications" "$data_directory/mime/packages" "$data_directory/icons/hicolor/scalable/apps"
{
  grep -v '^Exec=' "$program_directory/rally-marshal.desktop"
  printf 'Exec="%s/rally-marshal" %%f\n' "$program_directory"
} >"$data_directory/applications/rally-marshal.desktop"
cp "$program_directory/rally-marshal.xml" "$data_directory/mime/packages/"
cp "$program_directory/rally-marshal.svg" "$data_directory/icons/hicolor/scalable/apps/"
if command -v update-mime-database >/dev/null; then update-mime-database "$data_directory/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data_directory/applications"; fi
echo "Rally Marshal was added to the application menu. If you move $program_directory, run install.sh again."
