name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '0 3 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy, rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  # With these, .ci/run would take too long on two slow cores.
  mutants-and-examples:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/features
      - run: .ci/oldest-rust
      - run: .ci/mutants
      - run: .ci/service
      - run: cargo test --locked --manifest-path examples/boa/Cargo.toml

  # kqueue itself runs only in these two.
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: ulimit -n 10240 && cargo test --workspace --exclude phaseloop-benches --no-fail-fast

  freebsd:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: vmactions/freebsd-vm@v1
        with:
          prepare: pkg install -y rust
          run: cargo test --package phaseloop-tests --no-default-features --no-fail-fast

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: cargo test --package phaseloop-tests --no-default-features --test suite --test programs --no-fail-fast

  slow:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        check: [package, sanitize address, sanitize thread, soak, under-load]
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/${{ matrix.check }}
