# This workflow has not run yet. Until it has, treat a failure on macOS or Windows as news about the product.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v5
      - if: runner.os == 'Linux'
        name: Install the programs that tests compare against
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap strace zsh ripgrep gawk mawk jq socat
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: uv run --locked --all-extras pytest -n auto
      - if: runner.os == 'Linux'
        run: |
          uv run --all-extras ruff check .
          uv run --all-extras mypy --strict
          .ci/installed
