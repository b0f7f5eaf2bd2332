#!/usr/bin/env bash
# The scan of action.yml, which passes its inputs as variables. The exit code is the gate.
set -euo pipefail

range=$DIFF
if [[ $range == none ]]; then
  range=
elif [[ $range == auto && -n ${GITHUB_BASE_REF:-} ]]; then
  range="origin/$GITHUB_BASE_REF...HEAD"
elif [[ $range == auto ]]; then
  range=${MERGE_GROUP_BASE:+$MERGE_GROUP_BASE..HEAD}
fi

# An upload replaces the last one of its category, and a change's findings are not the tree's.
category=auditscan-${range:+change}
[[ -n $range ]] || category+=tree
[[ $SCAN_PATH == . ]] || category+="-${SCAN_PATH//\//-}"

sarif="$RUNNER_TEMP/$category.sarif"
rm -f "$sarif"
options=(--fail-on="$FAIL_ON" --format=sarif --output="$sarif" --sarif-category="$category" --format=github)
[[ -z $range ]] || options+=(--diff="$range")
[[ -z $BASELINE ]] || options+=(--baseline="$BASELINE")

code=0
"$AUDITSCAN" scan "${options[@]}" -- "$SCAN_PATH" || code=$?
[[ ! -f $sarif ]] || echo "sarif-file=$sarif" >>"$GITHUB_OUTPUT"
exit "$code"
