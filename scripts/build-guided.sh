#!/usr/bin/env bash
# Usage: build-guided.sh FOLDER...
# Builds auditscan twice: once to profile a scan of each FOLDER, and once optimised with that profile. The folders'
# code is only read. Needs GCC 11 or later, and the llvm-profdata of rustc's own LLVM; prints the binary's path.
set -euo pipefail

fail() {
  echo "build-guided.sh: $*" >&2
  exit 2
}

(($#)) || fail "name one or more folders of source code to train on"
folders=()
for folder; do
  [[ -d $folder ]] || fail "there is no folder $folder"
  folders+=("$(realpath -- "$folder")")
done
cd "$(dirname "$0")/.."

export CC=${CC:-gcc}
[[ $($CC --version) == *"Free Software Foundation"* ]] || fail "$CC is not GCC; name one in CC"
host=$(rustc --print host-tuple)
llvm=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
profdata=${LLVM_PROFDATA:-$(rustc --print sysroot)/lib/rustlib/$host/bin/llvm-profdata}
[[ $("$profdata" merge --version 2>&1) == *"version $llvm."* ]] ||
  fail "found no llvm-profdata of LLVM $llvm; run 'rustup component add llvm-tools', or name one in LLVM_PROFDATA"

work=$(realpath -m "${CARGO_TARGET_DIR:-target}/guided")
[[ $work != *[[:space:]]* ]] || fail "compiler flags cannot hold the space in $work; set CARGO_TARGET_DIR"
binary=$work/$host/release/auditscan
# Cargo does not see a profile change, so each run keeps its own under a new name.
mkdir -p "$work"
profile=$(mktemp -d "$work/profile.XXXXXX")
trap 'rm -rf "$profile"' EXIT

# --target keeps the flags away from build scripts. -dumpdir names GCC's profiles after the sources, not after Cargo's
# output folders, which differ between the two builds.
build() {
  CFLAGS="${CFLAGS:-} -dumpdir ./ $1" RUSTFLAGS="${RUSTFLAGS:-} $2" \
    cargo build --locked --release --bin auditscan --target "$host" --target-dir "$work"
}

build "-fprofile-generate=$profile" "-Cprofile-generate=$profile -Clink-arg=-lgcov -Clink-arg=-lc"
for folder in "${folders[@]}"; do
  # Cold, then warm. One thread, since the counters are not atomic.
  for _ in cold warm; do
    AUDITSCAN_CACHE_DIR=$profile/cache "$binary" scan "$folder" --jobs 1 --format json --fail-on never >/dev/null
  done
done
"$profdata" merge --output "$profile/rust.profdata" "$profile"/*.profraw
compgen -G "$profile/*.gcda" >/dev/null || fail "the C code left no profile"
# With partial training, a language that the folders lack is optimised as usual, not for size. The `cc` crate takes a
# warning in its probes for an unsupported flag, and would drop -fvisibility=hidden, and with it most inlining.
build "-fprofile-use=$profile -fprofile-partial-training -Wno-missing-profile" "-Cprofile-use=$profile/rust.profdata"
echo "$binary"
