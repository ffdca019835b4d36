#!/bin/sh
# Runs tests on Linux in as much of macOS's form as Linux can give. Usage: sh test/as-macos.sh [bun test's arguments]
# The real clients remain their Linux builds, and file names keep their letter case.
set -eu
cd "$(dirname "$0")/.."

# The mounts below are seen only by this run, which also has only loopback.
if [ -z "${IN_MACOS_FORM:-}" ]; then
  bun build/as-macos.ts
  IN_MACOS_FORM=1 exec sh test/isolated.sh unshare -rm sh test/as-macos.sh "$@"
fi

# The temporary folder is behind a link, and its real path leaves a socket's name as little room as on macOS.
root="$(mktemp -d /tmp/macos.XXXXXX)"
trap 'rm -rf "$root"' EXIT
folder=var/folders/zz/0000000000000000_/T
mkdir -p "$root/private/$folder"
ln -s private/var "$root/var"

replace() { if own="$(command -v "$1")" && other="$(command -v "$2")"; then mount --bind "$other" "$own"; fi; }
replace sh bash
replace tar bsdtar
replace awk original-awk
: >"$root/absent"
for tool in flock md5sum nproc setsid sha256sum shuf tac timeout unshare; do
  if path="$(command -v "$tool")"; then mount --bind "$root/absent" "$path"; fi
done

TMPDIR="$root/$folder/" TOKEN_OPTIMIZER_BINARY="$PWD/dist/as-macos/token-optimizer" bun test --timeout 120000 "$@"
