name: CI

on:
  push:
  pull_request:
  # Rolling distributions change under us.
  schedule:
    - cron: '17 3 * * *'

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  everything:
    runs-on: ubuntu-24.04
    container:
      image: node:26-bookworm
      options: --init --shm-size=1g
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run
      - run: npm run release
      - uses: actions/upload-artifact@v4
        with:
          name: ordeal-linux-x64
          path: ordeal.vsix

  fixtures:
    strategy:
      fail-fast: false
      matrix:
        image:
          [ubuntu:22.04, ubuntu:24.04, debian:12, debian:13, fedora:latest, almalinux:8, almalinux:9, archlinux:latest]
        compiler: [gcc, clang]
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        exclude:
          # Arch has no official image for arm64.
          - { image: archlinux:latest, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    container:
      image: ${{ matrix.image }}
      options: --init
    timeout-minutes: 20
    steps:
      - name: Install the toolchain
        env:
          IMAGE: ${{ matrix.image }}
          DEBIAN_FRONTEND: noninteractive
        run: |
          case "$IMAGE" in
            ubuntu:* | debian:*)
              apt-get update
              apt-get install -y --no-install-recommends ca-certificates git python3 \
                build-essential clang cmake meson ninja-build pkg-config zlib1g-dev
              ;;
            almalinux:* | fedora:*)
              # node-gyp needs a newer Python than AlmaLinux 8 has by default.
              case "$IMAGE" in
                almalinux:8) more='--enablerepo=powertools python3.12' ;;
                almalinux:*) more='--enablerepo=crb python3' ;;
                *) more=python3 ;;
              esac
              # shellcheck disable=SC2086
              dnf install -y $more git tar findutils libatomic make gcc gcc-c++ clang cmake meson ninja-build pkgconf zlib-devel
              if [ "$IMAGE" = almalinux:8 ]; then echo PYTHON=python3.12 >>"$GITHUB_ENV"; fi
              ;;
            archlinux:*)
              pacman -Syu --noconfirm git python base-devel clang cmake meson ninja zlib
              ;;
          esac
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: npm run setup
      - run: node scripts/matrix.mjs "$COMPILER"
        env:
          COMPILER: ${{ matrix.compiler }}
