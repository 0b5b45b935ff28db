#!/bin/sh
# Installs this machine's wheel, and runs the release check's tests on it and on the addon.
#
# Usage: test-packages.sh PACKAGES ADDON, such as `test-packages.sh target/dist/release linux-x64`
set -eu

python -m pip install --requirement tests/release/requirements.txt
python -m pip install --no-index --find-links "$1/wheels" novu-agents
NOVU_AGENTS_BIN=$(python -c 'import shutil; print(shutil.which("novu-agents"))')
export NOVU_AGENTS_BIN

"$NOVU_AGENTS_BIN" demo
python -m pytest @tests/release/pytest-arguments.txt
sh tests/release/test-addon.sh "$1/npm" "$2" node
