# Copy this to .github/workflows/bizguard.yml, and put your copy of BizGuard and a commit of it for OWNER and COMMIT.
# Require the status "bizguard" on the branch: an approval refreshes that, and not these jobs.
name: BizGuard
on: pull_request
permissions:
  contents: read
concurrency:
  group: bizguard-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {ref: "${{ github.event.pull_request.head.sha }}", fetch-depth: 0, persist-credentials: false}
      - uses: OWNER/bizguard/deploy/github@COMMIT
        continue-on-error: true
        with: {server: "${{ vars.BIZGUARD_SERVER }}", token: "${{ secrets.BIZGUARD_TOKEN }}"}
      - uses: actions/upload-artifact@v4
        with: {name: bizguard-decision, path: "${{ runner.temp }}/bizguard/decision.json", if-no-files-found: error}

  # Only this job runs the pull request's code. It gets no secret.
  test:
    needs: check
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {ref: "${{ github.event.pull_request.head.sha }}", fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: "17"}
      - uses: actions/download-artifact@v4
        with: {name: bizguard-decision, path: "${{ runner.temp }}/bizguard"}
      - uses: OWNER/bizguard/deploy/github@COMMIT
        with: {step: test}
      - uses: actions/upload-artifact@v4
        with: {name: bizguard-reports, path: "${{ runner.temp }}/bizguard/reports", if-no-files-found: ignore}

  submit:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {ref: "${{ github.event.pull_request.head.sha }}", fetch-depth: 0, persist-credentials: false}
      - uses: actions/download-artifact@v4
        with: {pattern: bizguard-reports, merge-multiple: true, path: "${{ runner.temp }}/bizguard/reports"}
      - uses: OWNER/bizguard/deploy/github@COMMIT
        with: {step: submit, server: "${{ vars.BIZGUARD_SERVER }}", token: "${{ secrets.BIZGUARD_TOKEN }}"}
