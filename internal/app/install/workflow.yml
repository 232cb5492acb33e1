# Written by `chief service install --github`. Keep this repository private.
# Revision 2.
name: chief
on:
  schedule:
    # Each run bills at least a minute: up to 744 of a month's free 2,000.
    - cron: "5 * * * *"
  workflow_dispatch:
concurrency:
  group: chief
  cancel-in-progress: false
permissions:
  actions: read
  contents: write
jobs:
  tick:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    steps:
      # Longer runs draw on an allowance that grows through the month, so a bad day cannot spend it all.
      - id: minutes
        name: Keep within the month's free minutes
        if: github.event_name == 'schedule'
        timeout-minutes: 1
        run: |
          if ! seconds=$(gh api --paginate -X GET "repos/$GITHUB_REPOSITORY/actions/workflows/chief.yml/runs" \
            -f status=completed -f per_page=100 -f created=">=$(date -u +%Y-%m-01)" \
            --jq '.workflow_runs[] | (.updated_at | fromdate) - (.run_started_at | fromdate)'); then
            echo "::warning::GitHub did not list this month's runs, so the minutes were not checked."
            exit 0
          fi
          extra=$(echo "$seconds" | awk '$1 > 60 { sum += int(($1 - 1) / 60) } END { print sum + 0 }')
          hours=$(( ($(date -u +%-d) - 1) * 24 + $(date -u +%-H) ))
          allowed=$(( 100 + hours * EXTRA_MINUTES_A_DAY / 24 ))
          if [ "$extra" -gt "$allowed" ]; then
            echo "::error::No tick: long runs took $extra extra minutes this month; $allowed are allowed by now."
            exit 1
          fi
        env:
          GH_TOKEN: ${{ github.token }}
          EXTRA_MINUTES_A_DAY: ${{ vars.CHIEF_EXTRA_MINUTES || 34 }}
      - id: vault
        uses: actions/checkout@v4
        with:
          ref: ${{ github.ref_name }}
          fetch-depth: 0
      - id: source
        name: Find the source's commit
        timeout-minutes: 1
        run: |
          refs=$(git ls-remote -- "${SOURCE:?set the variable CHIEF_SOURCE to the git address of chief}" \
            "refs/heads/$REF" "refs/tags/$REF" "refs/tags/$REF^{}")
          commit=$(echo "$refs" | tail -n 1 | cut -f 1)
          echo "commit=${commit:?CHIEF_REF names no branch or tag of CHIEF_SOURCE}" >> "$GITHUB_OUTPUT"
        env:
          SOURCE: ${{ vars.CHIEF_SOURCE }}
          REF: ${{ vars.CHIEF_REF || 'main' }}
      # If the source cannot be reached or built, the run fails, but the last build still ticks.
      - id: cache
        if: ${{ !cancelled() && steps.vault.outcome == 'success' }}
        uses: actions/cache/restore@v4
        with:
          path: ~/chief
          key: chief-build-${{ steps.source.outputs.commit }}
          restore-keys: chief-build-
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - id: build
        name: Build chief
        if: steps.cache.outputs.cache-hit != 'true'
        timeout-minutes: 12
        run: |
          git init --quiet "$RUNNER_TEMP/source"
          cd "$RUNNER_TEMP/source"
          git fetch --quiet --depth 1 -- "$SOURCE" "$COMMIT"
          git checkout --quiet FETCH_HEAD
          CGO_ENABLED=0 GOTOOLCHAIN=auto go build -o "$HOME/chief" ./cmd/chief
        env:
          SOURCE: ${{ vars.CHIEF_SOURCE }}
          COMMIT: ${{ steps.source.outputs.commit }}
      # Saved now, since a cache that waits for the end of the job is lost whenever the tick fails.
      - if: steps.build.outcome == 'success'
        uses: actions/cache/save@v4
        with:
          path: ~/chief
          key: chief-build-${{ steps.source.outputs.commit }}
      - id: tick
        name: Tick
        if: ${{ !cancelled() && (steps.build.outcome == 'success' || steps.cache.outputs.cache-matched-key != '') }}
        run: ~/chief tick
        env:
          CHIEF_STATELESS: "1"
          CHIEF_CONFIG_TOML: |
