name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Debian 12 with micromamba, which .ci/run uses to install GCC 16. It installs CMake 4.4 and Meson with pip.
    container:
      image: mambaorg/micromamba:debian12-slim
      options: --user root --init
    steps:
      # Without git, the checkout has no repository, and the linters need one.
      - run: apt-get -qq update && apt-get -qq --no-install-recommends install ca-certificates git
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: logs-and-api-reference
          path: |
            build/logs
            build/api
