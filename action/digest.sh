#!/usr/bin/env bash
# Prints a digest of what the binary is built from. A tag or branch can move, so it is no key for a cached build.
set -euo pipefail
cd "$(dirname "$0")/.."

digest=$(find Cargo.toml Cargo.lock src audits engine grammars rules -type f | LC_ALL=C sort |
  while IFS= read -r file; do echo "$file" && cat "$file"; done | git hash-object --stdin)
echo "digest=$digest"
