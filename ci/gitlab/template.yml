# For a project that has aslcheck as a submodule. Copy or include this, and set the first two variables.
variables:
  ASLCHECK_BUILD: make
  ASLCHECK_RUN: ./app
  ASLCHECK_OPTIONS: --fail-on-regression
  ASLCHECK_SOURCE: tools/aslcheck

.aslcheck:
  image: debian:12
  variables:
    OMP_PROC_BIND: "true"
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - |
      { command -v git && command -v curl; } || { apt-get update && apt-get install -y git curl ca-certificates; }
    - command -v aslcheck || { "$ASLCHECK_SOURCE/dev" build && PATH="$PWD/$ASLCHECK_SOURCE/build/main:$PATH"; }
  artifacts:
    when: always
    paths: [aslcheck-reports]
    reports:
      codequality: aslcheck-reports/report.gitlab

# It comments if ASLCHECK_TOKEN holds a token with the scope "api".
aslcheck:
  extends: .aslcheck
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - status=0
    - |
      "$ASLCHECK_SOURCE/ci/review.sh" "$CI_MERGE_REQUEST_DIFF_BASE_SHA" aslcheck-reports "$ASLCHECK_BUILD" "$ASLCHECK_RUN" $ASLCHECK_OPTIONS || status=$?
    - |
      if [ -n "${ASLCHECK_TOKEN:-}" ] && [ -f aslcheck-reports/comment.md ]; then
        curl --fail --silent --show-error --output /dev/null --header "PRIVATE-TOKEN: $ASLCHECK_TOKEN" --form "body=<aslcheck-reports/comment.md" \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes" || echo "The comment could not be posted."
      fi
    - exit "$status"

# GitLab shows a merge request's findings only against a report of the target branch.
aslcheck-target:
  extends: .aslcheck
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - sh -ec "$ASLCHECK_BUILD"
    - mkdir -p aslcheck-reports
    - aslcheck record --repeat 3 -o aslcheck-reports/new.xml -- sh -c "$ASLCHECK_RUN" </dev/null
    - aslcheck aslcheck-reports/new.xml --format gitlab -o aslcheck-reports/report.gitlab
