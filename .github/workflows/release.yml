name: Release

# A tag ends in a draft release, and nothing goes to a registry: see docs/reference/platforms.md.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.93.1
  CARGO_INCREMENTAL: 0

jobs:
  libraries:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: aarch64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target ${{ matrix.target }}
      - run: cargo xtask package libraries --free-threaded --require-all --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: libraries-${{ matrix.target }}
          path: target/dist/release/libraries/

  packages:
    needs: libraries
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v4
        with:
          pattern: libraries-*
          merge-multiple: true
          path: target/dist/release/libraries/
      - run: cargo xtask package crates sdist wheels npm jar swift --prebuilt --require-all
      - run: cargo xtask test --installs --packaged
      - uses: actions/upload-artifact@v4
        with:
          name: packages-main
          path: |
            target/dist/release/
            !target/dist/release/libraries/

  # Runs the tests of the release check on each real platform.
  hosts:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        platform:
          - { runner: ubuntu-24.04, addon: linux-x64 }
          - { runner: ubuntu-24.04-arm, addon: linux-arm64 }
          - { runner: macos-15-intel, addon: darwin-x64 }
          - { runner: macos-15, addon: darwin-arm64 }
          - { runner: windows-2025, addon: win32-x64 }
        versions:
          - { python: "3.10", node: 20 }
          - { python: "3.14", node: 22 }
          - { python: "3.14t", node: 24 }
    runs-on: ${{ matrix.platform.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages-main
          path: packages/
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.versions.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.versions.node }}
      - run: sh .github/test-packages.sh packages ${{ matrix.platform.addon }}

  alpine:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, addon: linux-x64-musl }
          - { runner: ubuntu-24.04-arm, addon: linux-arm64-musl }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages-main
          path: packages/
      - run: >-
          docker run --rm --volume "$PWD:/checkout" --workdir /checkout node:20-alpine
          sh -c 'apk add python3 openssl && python3 -m venv /env && . /env/bin/activate &&
          sh .github/test-packages.sh packages ${{ matrix.addon }}'

  xcframework:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target
          aarch64-apple-ios,aarch64-apple-ios-sim,x86_64-apple-ios,aarch64-apple-darwin,x86_64-apple-darwin
      - run: cargo xtask package xcframework --require-all
      - name: Link an app for macOS, and build for iOS
        run: |
          tar -xzf target/dist/release/xcframework/*.tar.gz -C "$RUNNER_TEMP"
          cp -R tests/installs/swift "$RUNNER_TEMP/App"
          cp -R examples/swift/reply/Sources "$RUNNER_TEMP/App/"
          swift build --package-path "$RUNNER_TEMP/App"
          cd "$RUNNER_TEMP/NovuAgents"
          xcodebuild -scheme NovuAgents -destination generic/platform=iOS
      - uses: actions/upload-artifact@v4
        with:
          name: packages-xcframework
          path: target/dist/release/

  aar:
    # It has the Android SDK and NDK.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target
          aarch64-linux-android,armv7-linux-androideabi,x86_64-linux-android
      - run: cargo install cargo-ndk --version 4.1.2 --locked
      - uses: gradle/actions/setup-gradle@v4
        with:
          gradle-version: 8.14.3
      - run: cargo xtask package aar --require-all
      - uses: actions/upload-artifact@v4
        with:
          name: packages-aar
          path: target/dist/release/

  draft:
    if: github.ref_type == 'tag'
    needs: [hosts, alpine, xcframework, aar]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true
      - name: Check that the tag names the packages' version
        run: test -f "crates/novu-agents-${GITHUB_REF_NAME#v}.crate"
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes ./*/*
        env:
          GH_TOKEN: ${{ github.token }}
