#!/bin/sh
# Runs the Node package's tests on its tarballs, from the checkout's top folder. Set NOVU_AGENTS_BIN first.
#
# Usage: test-addon.sh TARBALLS ADDON NODE..., such as `test-addon.sh target/dist/release/npm linux-x64 node`
set -eu

tarballs=$1 addon=novu-agents-$2
shift 2

# The tests find the package, and their data, by paths within the checkout. So the copy has its shape.
copy=target/release-check/$addon
package=$copy/bindings/node
rm -rf "$copy"
mkdir -p "$package/node_modules/$addon" "$copy/tests"
tar -xzf "$tarballs"/novu-agents-[0-9]*.tgz --strip-components=1 -C "$package"
tar -xzf "$tarballs/$addon"-[0-9]*.tgz --strip-components=1 -C "$package/node_modules/$addon"
cp -R bindings/node/test "$package"
cp -R tests/conformance tests/scenarios "$copy/tests"
cp -R docs "$copy"

cd "$package"
# These need the source or TypeScript's compiler.
rm test/manifests.test.mjs test/types.test.mjs
NOVU_AGENTS_IS_PACKED=1 "$@" --test --test-reporter=spec test/*.test.mjs
