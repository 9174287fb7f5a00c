# Copy this file to .github/workflows/ordeal.yml, and the tarball that `npm pack` makes to tools/ordeal.tgz.
name: Ordeal

on: [push, pull_request]

permissions:
  contents: read

jobs:
  torture:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: npm install --global ./tools/ordeal.tgz
      # The merge gives the verdict, also on a shard that failed or is missing.
      - run: ordeal run --exhaustive --shard "$SHARD/$SHARDS" --format json >"$RUNNER_TEMP/shard-$SHARD.json" || true
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: ordeal-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json

  verdict:
    needs: torture
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: npm install --global ./tools/ordeal.tgz
      - uses: actions/download-artifact@v5
        with:
          pattern: ordeal-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      # To fail only on new findings, add --baseline ordeal-baseline.json to both merges.
      - run: ordeal merge "$RUNNER_TEMP"/shards/*.json --workspace .
      - if: ${{ !cancelled() }}
        id: sarif
        run: ordeal merge "$RUNNER_TEMP"/shards/*.json --workspace . --format sarif >ordeal.sarif || [ $? = 1 ]
      - if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ordeal.sarif
          category: ordeal
