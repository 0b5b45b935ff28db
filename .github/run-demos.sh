#!/bin/sh
# Installs this machine's wheel and addon in an empty folder, and runs the demo from each.
#
# Usage: run-demos.sh PACKAGES ADDON, such as `run-demos.sh target/dist/release linux-x64`
set -eu

packages=$(cd "$1" && pwd)
cd "$(mktemp -d)"

python -m pip install --no-index --find-links "$packages/wheels" --target . novu-agents
python -m novu_agents demo

echo '{}' >package.json
npm install --offline --no-audit "$packages"/npm/novu-agents-[0-9]*.tgz "$packages/npm/novu-agents-$2"-[0-9]*.tgz
npx --offline --no novu-agents demo
