#!/bin/sh
# Builds a base commit and the present checkout, and compares them. The GitHub action and the GitLab template call this.
#   review.sh BASE_COMMIT REPORT_FOLDER BUILD_LINE RUN_LINE [OPTION...]
# It leaves the reports in that folder, and exits as "aslcheck compare" does.
set -eu
[ $# -ge 4 ] || { sed -n '2,4s/^# *//p' "$0" >&2; exit 2; }
base=$1 reports=$2
export ASLCHECK_BUILD_LINE="$3" ASLCHECK_RUN_LINE="$4"
shift 4

git cat-file -e "$base^{commit}" 2>/dev/null || git fetch --quiet --depth=1 origin "$base"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; git worktree prune' EXIT
git worktree add --quiet --detach "$scratch/base" "$base"
git -C "$scratch/base" submodule --quiet update --init --recursive
ASLCHECK_BASE_FOLDER=$scratch/base/$(git rev-parse --show-prefix)
export ASLCHECK_BASE_FOLDER
(cd "$ASLCHECK_BASE_FOLDER" && sh -ec "$ASLCHECK_BUILD_LINE") </dev/null
sh -ec "$ASLCHECK_BUILD_LINE" </dev/null

mkdir -p "$reports"
# shellcheck disable=SC2016 # for the line's own shell to expand
aslcheck compare --old 'cd "$ASLCHECK_BASE_FOLDER" && eval "$ASLCHECK_RUN_LINE"' --new "$ASLCHECK_RUN_LINE" \
    --old-profile "$reports/old.xml" --new-profile "$reports/new.xml" \
    -o "$reports/comment.md" -o "$reports/report.html" -o "$reports/report.sarif" \
    -o "$reports/report.github" -o "$reports/report.gitlab" "$@"
