# Copy this to .github/workflows/issuefold.yml. In both jobs, replace OWNER and COMMIT with the repository that you
# take issuefold from and the full SHA of a commit in it.
name: issuefold

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:
  issues:
    types: [opened, edited]

permissions: {}

jobs:
  sync:
    if: github.event_name != 'issues'
    runs-on: ubuntu-latest
    concurrency: issuefold-sync
    permissions:
      issues: read
      pull-requests: read # to tell which one fixed an issue
    steps:
      - uses: OWNER/issuefold@COMMIT
        timeout-minutes: 300
        with:
          train: false

  answer:
    if: github.event_name == 'issues'
    runs-on: ubuntu-latest
    concurrency: issuefold-${{ github.event.issue.number }}
    permissions:
      contents: read
      issues: read # write, to label or comment
      pull-requests: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          sparse-checkout: triage
          persist-credentials: false
      - uses: OWNER/issuefold@COMMIT
        timeout-minutes: 20
        # GitHub would email a failure to whoever filed the issue.
        continue-on-error: true
        with:
          decisions: ${{ hashFiles('triage/decisions.jsonl') && 'triage/decisions.jsonl' }}
          label: false
          comment: false
