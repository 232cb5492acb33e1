# Written by `chief service install --github`. Keep this repository private.
name: chief
on:
  schedule:
    - cron: "5,35 * * * *"
  workflow_dispatch:
concurrency:
  group: chief
  cancel-in-progress: false
permissions:
  contents: write
jobs:
  tick:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.ref_name }}
          fetch-depth: 0
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/chief
          key: chief-${{ vars.CHIEF_SOURCE }}-${{ vars.CHIEF_REF }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - name: Build chief
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          git clone --depth 1 --branch "${REF:-main}" -- "${SOURCE:?set the variable CHIEF_SOURCE to the git address of chief}" "$RUNNER_TEMP/source"
          CGO_ENABLED=0 go build -C "$RUNNER_TEMP/source" -o "$HOME/chief" ./cmd/chief
        env:
          SOURCE: ${{ vars.CHIEF_SOURCE }}
          REF: ${{ vars.CHIEF_REF }}
      - name: Tick
        run: ~/chief tick
        env:
          CHIEF_STATELESS: "1"
          CHIEF_CONFIG_TOML: |
