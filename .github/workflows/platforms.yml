# The README's two commands on each system. .ci/run is the full run, with every server, and needs Debian.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  readme:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci && npm run demo
      # With CI set, a test that lacks its server would fail. Without it, the test is skipped by name, as for a new user.
      # On Windows, test/support/preload.ts also skips by name the files that need a POSIX system.
      - run: unset CI && npm ci && npm test
