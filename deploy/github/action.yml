name: BizGuard
description: Judge a pull request, run its required tests, or submit their reports. See docs/ci.md.
inputs:
  step:
    description: check, test or submit. Give test a job of its own, with no credential.
    default: check
  server:
    description: The team server's URL.
    default: ""
  token:
    description: A token with the role ci.
    default: ""
  fail-on:
    description: tests, approval, incomplete, block or never.
    default: tests
  github-token:
    description: Lets this job set the comment and the status. Leave it out where the server sets them.
    default: ""
  folder:
    description: Where decision.json, the SARIF log and reports/ are kept. It lies outside the checkout.
    default: ${{ runner.temp }}/bizguard
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - name: Build BizGuard
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../.." -trimpath -tags nomsgpack -o "$RUNNER_TEMP/bizguard-bin/bizguard" ./cmd/bizguard
    # What a pull request controls reaches the script as variables, never as its text.
    - name: BizGuard
      shell: bash
      env:
        STEP: ${{ inputs.step }}
        BIZGUARD_SERVER: ${{ inputs.server }}
        BIZGUARD_TOKEN: ${{ inputs.token }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        FAIL_ON: ${{ inputs.fail-on }}
        FOLDER: ${{ inputs.folder }}
        BASE: ${{ github.event.pull_request.base.sha }}
        NUMBER: ${{ github.event.pull_request.number }}
        OPENER: ${{ github.event.pull_request.user.login }}
      run: PATH="$RUNNER_TEMP/bizguard-bin:$PATH" bash "$GITHUB_ACTION_PATH/step.sh"
