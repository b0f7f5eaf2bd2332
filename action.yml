name: auditscan
description: Audit a pull request, or the whole tree, and fail on what the code proves to be wrong.
branding:
  icon: layers
  color: gray-dark

inputs:
  path:
    description: The folder to audit.
    default: .
  fail-on:
    description: The least status that fails the step. One of violation, needs-review, advisory and never.
    default: violation
  diff:
    description: >-
      The revisions to audit, as for --diff. With auto it is the pull request or merge group, and the whole tree on
      any other event. With none it is always the whole tree.
    default: auto
  baseline:
    description: A baseline file, whose findings are left out.
    default: ""
  upload-sarif:
    description: Whether to upload the findings to code scanning. The job then needs to write security events.
    default: "false"

outputs:
  sarif-file:
    description: The path of the SARIF log. Empty when the scan could not run.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: sources
      name: Identify this version
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/digest.sh" >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/auditscan/bin
        key: auditscan-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}

    # Away from the audited checkout, whose cargo settings must not reach the build.
    - name: Build auditscan
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ runner.temp }}
      run: |
        rustup toolchain install stable --profile minimal --no-self-update
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH" --root auditscan --target-dir auditscan-build

    # Saved before the scan, so that a failed gate does not cost the next run a build.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/auditscan/bin
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: scan
      name: Audit
      shell: bash
      env:
        AUDITSCAN: ${{ runner.temp }}/auditscan/bin/auditscan
        SCAN_PATH: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
        DIFF: ${{ inputs.diff }}
        BASELINE: ${{ inputs.baseline }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/action/scan.sh"

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.scan.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.scan.outputs.sarif-file }}
