name: poollint
description: Stop database connection-pool outages before they ship.
branding:
  icon: database
  color: blue

inputs:
  path:
    description: The directory to check.
    default: .
  other-paths:
    description: Other checkouts to judge it with, such as the fleet's, one on each line.
    default: ""
  pull:
    description: Whether to pull remote charts, bases and application sources first.
    default: "true"
  base:
    description: Fail only on what is new or worse since this revision. A pull request's is its base branch.
    default: ""
  environment:
    description: Check only this environment.
    default: ""
  fail-on:
    description: The least severity that fails the step (error, warning or never).
    default: error
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  sarif-file:
    description: Write SARIF to this file, for upload to code scanning, instead of annotations.
    default: ""
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install poollint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the checked repository's own modules from being imported.
      run: |
        export LD_LIBRARY_PATH=${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        "$PYTHON" -I -m venv "$RUNNER_TEMP/poollint"
        "$RUNNER_TEMP/poollint/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - name: Run poollint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        TARGET: ${{ inputs.path }}
        OTHER_PATHS: ${{ inputs.other-paths }}
        PULL: ${{ inputs.pull }}
        BASE: ${{ inputs.base }}
        ENVIRONMENT: ${{ inputs.environment }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        # On a self-hosted runner, this Python finds its own library only when told where it is.
        export LD_LIBRARY_PATH=${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        if [[ $GITHUB_EVENT_NAME == pull_request_target ]] &&
          ! git -C "$TARGET" merge-base --is-ancestor "$PULL_HEAD" HEAD 2> /dev/null; then
          echo "::error::The checkout does not hold the pull request. Use the pull_request event," \
            "or give actions/checkout the ref refs/pull/NUMBER/merge and fetch-depth: 0."
          exit 2
        fi
        BASE=${BASE:-$QUEUE_BASE}
        command=check
        options=(--fail-on "$FAIL_ON")
        if [[ -n $GITHUB_BASE_REF ]]; then
          BASE=${BASE:-origin/$GITHUB_BASE_REF}
          if [[ $COMMENT == true ]]; then command=comment; fi
        fi
        paths=("$TARGET")
        while read -r path; do paths+=(${path:+"$path"}); done <<< "$OTHER_PATHS"
        if [[ $PULL == true ]]; then
          # The check reports whatever could not be pulled. No program that pulls needs the token.
          env -u GITHUB_TOKEN "$RUNNER_TEMP/poollint/bin/poollint" pull ${BASE:+--base "$BASE"} -- "${paths[@]}" || true
        fi
        if [[ -n $BASE ]]; then options+=(--base "$BASE"); fi
        if [[ -n $ENVIRONMENT ]]; then options+=(--env "$ENVIRONMENT"); fi
        if [[ -n $SARIF_FILE ]]; then
          options+=(--format sarif --output "$SARIF_FILE")
        else
          options+=(--format github)
        fi
        "$RUNNER_TEMP/poollint/bin/poollint" "$command" "${options[@]}" -- "${paths[@]}"
