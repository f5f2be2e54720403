# Runs in the instructor's private repository: a copy of the kit, or a course folder. The student's
# is only read as data, so nothing in it can change this workflow, the checks or the points.
#
# In a course's repository, set the variable KIT_REPOSITORY to the kit's, as owner/name.
# If the course is not at the top, set the variable COURSE to its folder.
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
    env:
      KIT: ${{ vars.KIT_REPOSITORY && 'kit' || 'own' }}
      COURSE: ${{ vars.COURSE }}
    steps:
      - uses: actions/checkout@v5
        with:
          path: own
          persist-credentials: false
      - if: vars.KIT_REPOSITORY != ''
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.KIT_REPOSITORY }}
          ref: ${{ vars.KIT_REF }}
          token: ${{ secrets.KIT_TOKEN || github.token }}
          path: kit
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install "./$KIT" scipy scikit-learn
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
          if [ -n "$COURSE" ] || [ "$KIT" = kit ] || [ -f own/course.toml ]; then course=(--course "own/$COURSE"); fi
          if ! grade run submission --confined "${course[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY"; then
            echo "Not graded. The log of this step says why." >>"$GITHUB_STEP_SUMMARY"
            exit 1
          fi
