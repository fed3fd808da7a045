name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, name: linux-aarch64 }
          - { runner: macos-latest, name: macos-aarch64 }
          - { runner: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the program
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 install --locked --path . --root program
          program/bin/mexer solve takeaway pile=32
          mkdir dist
          cp LICENSE-* README.md program/bin
          tar -czf "dist/mexer-${{ matrix.name }}.tar.gz" -C program/bin .
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: 2_28
          rust-toolchain: "1.95"
      - name: Test the wheel
        run: |
          pip install dist/*.whl pytest numpy pandas networkx ipython
          mexer solve takeaway pile=32
          pytest
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Attach them to a draft of the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
