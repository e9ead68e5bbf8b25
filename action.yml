name: issuefold
description: Say of each new issue what kind it is and whether it was reported before. It never closes anything.
branding:
  icon: copy
  color: gray-dark

inputs:
  token:
    description: Reads the repository's issues. To label or comment, it needs `issues` set to `write`.
    default: ${{ github.token }}
  decisions:
    description: The team's decisions file, in the checked-out repository. If it is named, it must be there.
    default: ""
  label:
    description: Set to true to add those of the repository's own labels that are sure.
    default: "false"
  comment:
    description: Set to true to keep one comment that names the likely duplicates.
    default: "false"
  since:
    description: Sync only the issues that changed since a date, or within a span such as 2y. By default, all.
    default: ""
  train:
    description: Set to true to learn the repository's own labels, such as its areas, after each sync.
    default: "false"

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@1e862dfacbd1d6d858c55d9b792c756523627244 # v7.1.4
      with:
        python-version: "3.12"
        enable-cache: false
        ignore-empty-workdir: true

    # No run has this key yet, so the newest store is restored.
    - uses: actions/cache/restore@8b402f58fbc84540c8b491a91e594a4576fec3d7 # v5.0.2
      with:
        path: ${{ runner.temp }}/issuefold
        key: issuefold-store-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: issuefold-store-

    # The issue reaches issuefold as the runner's payload file, and the inputs as variables. The log could still show
    # an issue's words, so the runner is told to obey nothing in it.
    - shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        ISSUEFOLD_DB: ${{ runner.temp }}/issuefold/issues.db
        ISSUEFOLD_DECISIONS: ${{ inputs.decisions }}
        ISSUEFOLD_LABEL: ${{ inputs.label }}
        ISSUEFOLD_COMMENT: ${{ inputs.comment }}
        ISSUEFOLD_SINCE: ${{ inputs.since }}
        ISSUEFOLD_TRAIN: ${{ inputs.train }}
      run: |
        pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$pause"
        trap 'echo "::$pause::"' EXIT
        uv tool run --quiet --from "$GITHUB_ACTION_PATH" issuefold action 2>&1

    # A sync that was cut short is saved too, and the next one goes on from there. A store that has taken in an
    # event or the team's decisions is never saved.
    - if: always() && github.event_name != 'issues' && github.event_name != 'issue_comment'
      uses: actions/cache/save@8b402f58fbc84540c8b491a91e594a4576fec3d7 # v5.0.2
      with:
        path: ${{ runner.temp }}/issuefold
        key: issuefold-store-${{ github.run_id }}-${{ github.run_attempt }}
