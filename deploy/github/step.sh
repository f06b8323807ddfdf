#!/usr/bin/env bash
# One step of the action, in a checkout of the pull request's head. See action.yml for the variables.
set -euo pipefail
shopt -s nullglob
mkdir -p "$FOLDER/reports"

if [[ $STEP == test ]]; then
  # A failed test is told by its report.
  bizguard tests run --base "$BASE" --decision "$FOLDER/decision.json" --reports "$FOLDER/reports" || [[ $? == 1 ]]
  exit
fi

about=(--base "$BASE" --fail-on "$FAIL_ON" --repository "$GITHUB_REPOSITORY" --pull-request "$NUMBER"
  --commit "$(git rev-parse HEAD)" --author "$OPENER" --author "$GITHUB_ACTOR")

# The verdict is told by the last command, so the others may end with any.
bizguard check "${about[@]}" --json >"$FOLDER/decision.json" || true
reports=("$FOLDER"/reports/*.xml)
if [[ $STEP == submit && ${#reports[@]} -gt 0 ]]; then
  bizguard tests submit "$(jq -r .fingerprint "$FOLDER/decision.json")" "${reports[@]}" || true
fi
bizguard check "${about[@]}" --format sarif >"$FOLDER/bizguard.sarif" || true
bizguard check "${about[@]}" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
bizguard check "${about[@]}" ${GITHUB_TOKEN:+--comment}
