name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface/hub
            ~/.cache/ask-papers
          key: models-${{ hashFiles('rag/settings.py', 'rag/models/*.py', '.ci/run') }}
          restore-keys: models-
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: eval-report
          path: reports/gate
