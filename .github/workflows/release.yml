name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v5
      - name: Build one library for Intel and Apple silicon
        run: |
          rustup toolchain install 1.100 --profile minimal --target x86_64-apple-darwin,aarch64-apple-darwin
          cargo +1.100 build --locked --profile dist -p ovenbird_godot --target x86_64-apple-darwin --target aarch64-apple-darwin
          lipo -create target/*-apple-darwin/dist/libovenbird_godot.dylib -output libovenbird_godot.universal.dylib
          codesign --force --sign - libovenbird_godot.universal.dylib
      - uses: actions/upload-artifact@v5
        with:
          name: macos
          path: libovenbird_godot.universal.dylib

  dist:
    needs: macos
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          name: macos
      - name: Build for Windows and Linux, and pack the zips
        run: |
          rustup toolchain install 1.100 --profile minimal
          rustup default 1.100
          scripts/dist libovenbird_godot.universal.dylib
      - uses: actions/upload-artifact@v5
        with:
          name: dist
          path: target/dist/*.zip
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" target/dist/*.zip --draft --notes-file CHANGELOG.md
