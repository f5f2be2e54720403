name: Kit

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run
      - name: Audit the instructor's course, if there is one
        if: vars.COURSE != '' || hashFiles('course.toml') != ''
        env:
          COURSE: ${{ vars.COURSE || '.' }}
        run: .venv/bin/grade audit --course "$COURSE"
