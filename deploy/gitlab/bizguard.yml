# Include this, and set BIZGUARD_IMAGE (built from deploy/Dockerfile) and BIZGUARD_TEST_IMAGE (your JDK and build tool).
# Scope the variables BIZGUARD_SERVER and BIZGUARD_TOKEN to the environment "bizguard", which the test job lacks.
variables:
  BIZGUARD_FAIL_ON: tests

.bizguard:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    # The jobs' own files are no part of the change.
    - out="$(mktemp -d)"; if [ -d .bizguard-ci ]; then cp -R .bizguard-ci/. "$out"; rm -r .bizguard-ci; fi
    # A retried job runs as whoever retries it, such as an approver, so only the first job says who pushed.
    - if [ "$CI_JOB_NAME" = bizguard-check ]; then echo "$GITLAB_USER_LOGIN" >"$out/pusher"; fi
    - set -- --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --fail-on "$BIZGUARD_FAIL_ON" --repository "$CI_PROJECT_PATH" --pull-request "$CI_MERGE_REQUEST_IID" --author "$(cat "$out/pusher")"

.bizguard-trusted:
  extends: .bizguard
  image: {name: $BIZGUARD_IMAGE, entrypoint: [""]}
  environment: {name: bizguard, action: verify}

bizguard-check:
  extends: .bizguard-trusted
  needs: []
  script:
    - bizguard check "$@" --json >"$out/decision.json" || true
    - mkdir .bizguard-ci && cp "$out/decision.json" "$out/pusher" "$(command -v bizguard)" .bizguard-ci/
  artifacts: {paths: [.bizguard-ci/], expire_in: 14 days}

bizguard-test:
  extends: .bizguard
  image: $BIZGUARD_TEST_IMAGE
  needs: [bizguard-check]
  script:
    - '"$out/bizguard" tests run --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --decision "$out/decision.json" --reports .bizguard-ci/reports || [ $? = 1 ]'
  artifacts: {paths: [.bizguard-ci/reports/], reports: {junit: .bizguard-ci/reports/*.xml}, expire_in: 14 days}

# After an approval, retry this job.
bizguard:
  extends: .bizguard-trusted
  needs: [bizguard-check, bizguard-test]
  script:
    - fingerprint="$(bizguard check "$@" --json | sed -n 's/^  "fingerprint".*"\(sha256.*\)",$/\1/p' || true)"
    - if [ -d "$out/reports" ]; then bizguard tests submit "$fingerprint" "$out"/reports/*.xml || true; fi
    - bizguard check "$@"
