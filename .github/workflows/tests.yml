# This workflow has not been run: the project has so far been tested only on Linux, by .ci/run.
name: Tests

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
    timeout-minutes: 60
    env:
      # Olist's data may not be kept here, so the tests that need it skip, and say so.
      ALLOW_SKIPS: "true"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python start.py labkit data --simulated
      - run: python start.py test
      - run: python start.py demo
      - if: runner.os == 'Linux'
        run: |
          python start.py dev ruff check
          python start.py dev ruff format --check
          python start.py dev mypy
