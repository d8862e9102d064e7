# This workflow has never been run. It has only been checked with actionlint.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # Linux uses the oldest runner, so that the packages require only an old glibc.
          - { os: ubuntu-22.04, systems: linux }
          - { os: ubuntu-24.04, systems: windows }
          - { os: macos-15, systems: macos }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - if: matrix.systems == 'windows'
        run: sudo apt-get update && sudo apt-get install --yes g++-mingw-w64-x86-64-posix
      - run: scripts/dist ${{ matrix.systems }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.systems }}
          path: target/dist/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --title "$GITHUB_REF_NAME" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
