name: aslcheck
description: Builds a pull request and its base, compares them in turns, comments, and uploads SARIF.
inputs:
  build:
    description: The line that builds the program, with -g.
    required: true
  run:
    description: The line that runs it.
    required: true
  options:
    description: Options for "aslcheck compare", with blanks between them.
    default: --fail-on-regression
  base:
    description: The commit to compare with.
    default: ${{ github.event.pull_request.base.sha }}
  name:
    description: Tells this comparison's comment, SARIF and reports from those of others in the workflow.
    default: aslcheck
  comment:
    description: Whether to comment, which needs the permission to write to pull requests.
    default: "true"
  upload-sarif:
    description: Whether to upload to code scanning, which needs the permission to write security events.
    default: "true"
runs:
  using: composite
  steps:
    - name: Install aslcheck
      shell: bash
      run: |
        command -v aslcheck >/dev/null && exit
        "$GITHUB_ACTION_PATH/../../dev" build
        echo "$GITHUB_ACTION_PATH/../../build/main" >>"$GITHUB_PATH"
    - name: Compare
      id: compare
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        BUILD: ${{ inputs.build }}
        RUN: ${{ inputs.run }}
        OPTIONS: ${{ inputs.options }}
      run: |
        read -ra options <<<"$OPTIONS"
        status=0
        "$GITHUB_ACTION_PATH/../review.sh" "$BASE" "$RUNNER_TEMP/aslcheck" "$BUILD" "$RUN" "${options[@]}" || status=$?
        cat "$RUNNER_TEMP/aslcheck/report.github" || exit "$status"
        cat "$RUNNER_TEMP/aslcheck/comment.md" >>"$GITHUB_STEP_SUMMARY"
        echo "status=$status" >>"$GITHUB_OUTPUT"
    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        MARK: <!-- report of ${{ inputs.name }} -->
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        issues=repos/$GITHUB_REPOSITORY/issues
        own='.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id'
        id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1) || id=
        [ -n "$id" ] && target=(-X PATCH "$issues/comments/$id") || target=("$issues/$NUMBER/comments")
        { echo "$MARK"; cat "$RUNNER_TEMP/aslcheck/comment.md"; } | gh api --silent "${target[@]}" -F body=@- ||
          echo "::notice title=aslcheck::The token may not comment, as on a fork's pull request. The job's summary has the report."
    - name: Upload SARIF
      if: inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/aslcheck/report.sarif
        category: ${{ inputs.name }}
    - name: Keep the reports
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/aslcheck
    - name: Gate
      shell: bash
      env:
        STATUS: ${{ steps.compare.outputs.status }}
      run: exit "$STATUS"
