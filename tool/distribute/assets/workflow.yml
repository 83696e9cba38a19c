# Written by `slipway ci github`. Change the recipe's `ci` section and run that again.
name: @NAME@

on:
@TRIGGERS@

permissions:
  contents: read

# A newer push cancels the run of a branch or a pull request, but never that of a tag.
concurrency:
  group: ${{ github.workflow }}-${{ (github.event_name == 'pull_request' || github.event_name == 'push') && github.ref || github.run_id }}
  cancel-in-progress: ${{ github.ref_type != 'tag' }}

defaults:
  run:
    shell: bash

env:
  RECIPE: @RECIPE@
  CHANNEL: ${{ github.event_name == 'schedule' && 'nightly' || inputs.slipway-channel || 'release' }}
@ENV@

jobs:
  plan:
    runs-on: @RUNNER@
    timeout-minutes: 20
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
      date: ${{ steps.plan.outputs.date }}
    steps:
@SETUP@
      - name: Plan
        id: plan
@PLAN_ENV@
        run: slipway plan @ARGUMENTS@

  build:
    name: ${{ matrix.name }}
    needs: plan
    runs-on: >-
      ${{ matrix.runner || fromJSON('@RUNNER_TEXT@') }}
    timeout-minutes: @MINUTES@
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
@SETUP@
      - name: Install what Debian images need
        if: matrix.bootstrap
        run: command -v mmdebstrap || { sudo apt-get update && sudo apt-get install -y mmdebstrap debian-archive-keyring uidmap; }
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/slipway-cache
          key: @CACHE_KEY@${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: "@CACHE_KEY@"
@SIGNING@
      - name: Build and verify
        env:
          DATE: ${{ needs.plan.outputs.date }}
          SHARD: ${{ matrix.shard }}
          GITHUB_TOKEN: ${{ github.token }}
          SLIPWAY_SHARED_CACHE: ${{ vars.SLIPWAY_SHARED_CACHE }}
          # A pull request only reads the shared cache, and gets a key that can do no more.
          SLIPWAY_CACHE_ACCESS_KEY_ID: ${{ github.event_name != 'pull_request' && secrets.SLIPWAY_CACHE_ACCESS_KEY_ID || secrets.SLIPWAY_CACHE_READ_ACCESS_KEY_ID }}
          SLIPWAY_CACHE_SECRET_ACCESS_KEY: ${{ github.event_name != 'pull_request' && secrets.SLIPWAY_CACHE_SECRET_ACCESS_KEY || secrets.SLIPWAY_CACHE_READ_SECRET_ACCESS_KEY }}
@BUILD_SECRETS@
        run: slipway release @ARGUMENTS@ --date "$DATE" --shard "$SHARD" --cache-dir "$RUNNER_TEMP/slipway-cache" --out "$RUNNER_TEMP/shard"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.index }}
          path: ${{ runner.temp }}/shard
          include-hidden-files: true
          overwrite: true
          compression-level: 0
      - name: Trim the cache
        if: ${{ !cancelled() }}
        run: slipway clean --keep-size @CACHE_SIZE@ --engine host --cache-dir "$RUNNER_TEMP/slipway-cache"
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: ${{ runner.temp }}/slipway-cache
          key: @CACHE_KEY@${{ github.run_id }}-${{ github.run_attempt }}

  publish:
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: @RUNNER@
    timeout-minutes: 120
@PUBLISH_HEAD@
    steps:
@SETUP@
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge
        run: slipway merge "$RUNNER_TEMP/shards" --out "$RUNNER_TEMP/dist"
@PUBLISH_STEPS@
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: dist
          path: ${{ runner.temp }}/dist
          include-hidden-files: true
          overwrite: true
          compression-level: 0
