# Runs in the instructor's private copy of the kit. The student's repository is only read as data,
# so nothing in it can change this workflow, the checks or the points.
name: Grade a student's repository

on:
  workflow_dispatch:
    inputs:
      repository:
        description: The student's repository, as owner/name
        required: true
      ref:
        description: A branch, tag or commit (by default, the default branch)
        required: false

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          path: kit
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install ./kit scipy scikit-learn
      - uses: actions/checkout@v5
        with:
          repository: ${{ inputs.repository }}
          ref: ${{ inputs.ref }}
          token: ${{ secrets.STUDENT_REPOSITORIES_TOKEN || github.token }}
          path: submission
          persist-credentials: false
      - name: Grade
        run: |
          course=()
          if [ -f kit/course.toml ]; then course=(--course kit/course.toml); fi
          if ! grade run submission --confined "${course[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY"; then
            echo "Not graded. The log of this step says why." >>"$GITHUB_STEP_SUMMARY"
            exit 1
          fi
