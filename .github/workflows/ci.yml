name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            self-test: --sandbox
          - os: macos-15
            self-test: --foreground
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --target aarch64-apple-darwin
          rustup default "$version"
      - uses: Swatinem/rust-cache@v2
      - name: Build
        id: build
        run: cargo build --locked
      - name: Lint and test
        run: scripts/test
      - name: Operate a calculator and a text editor
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        shell: bash
        run: target/debug/jev-pilot doctor --self-test ${{ matrix.self-test }} | tee -a "$GITHUB_STEP_SUMMARY"
