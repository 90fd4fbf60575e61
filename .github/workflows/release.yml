name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # The wheel carries a program and no extension of Python, so one serves every version.
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ./dev test-package
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  try:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13"]
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: pip install "$(ls ./*.whl)[pyspark]"
      - shell: python
        run: |
          import fmlv, lakeviews
          lake = lakeviews.open("lake")
          spark = lake.spark()
          spark.range(3).write.saveAsTable("numbers")
          fmlv.materialized_lake_view("total")(lambda: spark.sql("SELECT sum(id) AS n FROM numbers"))
          lake.load([{"id": 4}], "numbers", mode="append")
          lake.refresh()
          assert lake.sql("SELECT n FROM total").to_pylist() == [{"n": 7}]

  publish:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
