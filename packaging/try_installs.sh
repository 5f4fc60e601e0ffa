#!/usr/bin/env bash
# Installs the last commit as a wheel, as a source archive and from its git URL, each into a new
# environment outside the checkout, and runs smoke.py on each. Requires xvfb-run and xdotool.
set -euo pipefail
project_root=$(cd "$(dirname "$0")/.." && pwd)
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
cd "$temp_directory"
# --only-binary applies to index packages, so pip still builds this project from a path or URL.
pip_options=(--quiet --only-binary :all: --constraint "$project_root/packaging/pins.txt")

git clone -q "$project_root" source
python3 -m venv builder
builder/bin/pip install "${pip_options[@]}" hatchling
(cd source && ../builder/bin/hatchling build -d "$temp_directory/dist")

for requirement in dist/*.whl dist/*.tar.gz "git+file://$project_root"; do
  echo "Installing $requirement"
  python3 -m venv --clear installed
  installed/bin/pip install "${pip_options[@]}" "$requirement"
  xvfb-run -a -s "-screen 0 1366x768x24" python3 "$project_root/packaging/smoke.py" installed/bin/rally-marshal
done
