#!/bin/sh
# Installs token-optimizer. Nothing happens before the last line is read whole, so a download that is cut short is safe.
set -eu

# The release build fills these in.
RELEASE_URL=''
RELEASE_VERSION=''

NAME=token-optimizer

usage() {
  cat <<EOF
Usage: install.sh [OPTIONS]

  --prefix DIR     Install to DIR/bin. Default: ~/.local
  --from DIR       Install from a copy of the release folder, with no network
  --base-url URL   Download from a mirror of the release folder
  --version X.Y.Z  Install that version. Without a value, print this script's
  --uninstall      Remove the binary

Run again to upgrade. In a git clone, it builds from source.

Example: sh install.sh --from /media/usb/release --prefix /opt/tools
EOF
}

say() { printf '%s\n' "$*"; }
have() { command -v "$1" >/dev/null 2>&1; }

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

parse_options() {
  prefix='' from='' base_url='' version='' uninstall=''
  while [ $# -gt 0 ]; do
    option=${1%%=*} value=''
    case $1 in
      --*=*) value=${1#*=} ;;
      --prefix | --from | --base-url | --version) case ${2:--} in -*) ;; *) value=$2 && shift ;; esac ;;
    esac
    shift
    case $option in
      --prefix) prefix=$value ;;
      --from) from=$value ;;
      --base-url) base_url=${value%/} ;;
      --version) version=${value#v} ;;
      --uninstall) uninstall=yes && continue ;;
      -h | --help) usage && exit 0 ;;
      *) fail "unknown option $option; see --help" 2 ;;
    esac
    if [ "$option$value" = --version ]; then say "${RELEASE_VERSION:-unreleased}" && exit 0; fi
    [ -n "$value" ] || fail "$option needs a value" 2
  done
  case $version in *[!0-9A-Za-z.+-]*) fail "$version is not a version" 2 ;; esac
  [ -z "$from" ] || [ -z "$base_url" ] || fail 'give --from or --base-url, not both' 2
  [ -n "$prefix${HOME:-}" ] || fail 'HOME is not set; give --prefix DIR' 2
  prefix=${prefix:-$HOME/.local}
  case $prefix in
    /*) ;;
    \~/*) prefix=$HOME/${prefix#??} ;;
    *) prefix=$PWD/$prefix ;;
  esac
  bin=${prefix%/}/bin
}

detect_platform() {
  system=$(uname -s) machine=$(uname -m) libc=''
  case $system in
    Linux) os=linux ;;
    Darwin) os=darwin ;;
    MINGW* | MSYS* | CYGWIN*) fail 'this script does not support Windows: use install.ps1, in PowerShell' ;;
    *) fail "unsupported system $system: there are builds for Linux, macOS and Windows" ;;
  esac
  case $machine in
    x86_64 | amd64) arch=x64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) fail "unsupported CPU $machine: there are builds for x64 and arm64" ;;
  esac
  # A shell under Rosetta says x86_64.
  if [ $os = darwin ] && [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then arch=arm64; fi
  # A glibc system can have musl installed too, so the loader's presence counts only where there is no ldd.
  if [ $os = linux ] && have ldd; then
    case $(ldd --version 2>&1 || true) in *musl*) libc=-musl ;; esac
  elif [ -e "/lib/ld-musl-$machine.so.1" ] && [ ! -e /lib64/ld-linux-x86-64.so.2 ] && [ ! -e /lib/ld-linux-aarch64.so.1 ]; then
    libc=-musl
  fi
  archive=$NAME-$os-$arch$libc.tar.gz
}

download() {
  if have curl; then
    curl -fsSL --connect-timeout 30 -o "$work/$2" --url "$1/$2"
  elif have wget; then
    wget -q -T 30 -O "$work/$2" -- "$1/$2"
  else
    fail 'downloading needs curl or wget; or copy the release folder here and use --from DIR'
  fi
}

# A version's files are in BASE/vVERSION. A mirror of only one release may have them in BASE itself.
fetch_from_url() {
  url=${base_url:-$RELEASE_URL}
  [ -n "$url" ] || fail 'this script has no download address: give --base-url URL or --from DIR' 2
  versioned=${url%/v[0-9]*.[0-9]*.[0-9]*}/v$version
  if [ -n "$version" ] && download "$versioned" SHA256SUMS 2>/dev/null; then
    url=$versioned
  else
    download "$url" SHA256SUMS || fail "could not download $url/SHA256SUMS"
  fi
  download "$url" "$archive" || fail "could not download $url/$archive"
}

fetch_from_folder() {
  for file in SHA256SUMS "$archive"; do
    [ -f "$from/$file" ] || fail "$from has no $file"
    cat <"$from/$file" >"$work/$file" || fail "could not copy $from/$file"
  done
}

verify_and_unpack() {
  expected=$(tr -d '\r\357\273\277*' <"$work/SHA256SUMS" | while read -r sum file || [ -n "$sum" ]; do
    if [ "$file" = "$archive" ]; then say "$sum" | tr A-F a-f && break; fi
  done)
  [ -n "$expected" ] || fail "SHA256SUMS has no checksum for $archive"
  if have sha256sum; then
    actual=$(sha256sum <"$work/$archive")
  elif have shasum; then
    actual=$(shasum -a 256 <"$work/$archive")
  else
    fail 'checking the checksum needs sha256sum or shasum'
  fi
  [ "${actual%% *}" = "$expected" ] || fail "the checksum of $archive does not match SHA256SUMS; nothing was changed"
  tar -xzf "$work/$archive" -C "$work" "$NAME" || fail "could not unpack $NAME from $archive"
  built=$work/$NAME
}

build_from_source() {
  wanted=$(sed -n 's/.*"packageManager": "bun@\([0-9.]*\)".*/\1/p' "$here/package.json")
  if have bun && [ "$(bun --version)" = "$wanted" ]; then
    set -- bun
  elif have npx; then
    set -- npx --yes "bun@$wanted"
  else
    fail "building from source needs Node's npx, or Bun $wanted; or install a release with --from or --base-url"
  fi
  say "Building from $here"
  (cd "$here" && "$@" install --frozen-lockfile && "$@" run build) </dev/null || fail 'the build failed'
  built=$here/dist/$NAME
}

# The new binary is tried beside the old one, and takes its place in one rename.
put_in_place() {
  [ ! -d "$bin/$NAME" ] || fail "$bin/$NAME is a folder"
  { mkdir -p "$bin" && staged=$(mktemp "$bin/.$NAME.XXXXXX"); } || fail "cannot write to $bin; choose another --prefix"
  { cat <"$built" >"$staged" && chmod 755 "$staged"; } || fail "could not write to $bin; is the disk full?"
  if ! installed=$("$staged" --version </dev/null 2>"$work/errors"); then
    head -n 1 "$work/errors" >&2
    fail "the new binary does not run here, so nothing was changed.${libc:+ On Alpine, run: apk add libstdc++ libgcc}"
  fi
  [ "${version:-$installed}" = "$installed" ] || fail "version $version was not found, only $installed; nothing was changed"
  previous=$("$bin/$NAME" --version 2>/dev/null </dev/null || true)
  mv -f "$staged" "$bin/$NAME"
  say "Installed $NAME $installed to $bin/$NAME${previous:+, in place of $previous}."
}

advise() {
  case :${PATH:-}: in
    *:"$bin":* | *:"$bin"/:*)
      found=$(command -v "$NAME" || true)
      [ "${found%/*}" = "$bin" ] || [ "${found%/*}" = "$bin/" ] || say "Note: $found comes first on your PATH."
      ;;
    *)
      say "$bin is not on your PATH. Add this line to your shell's profile:"
      say "  export PATH='$(say "$bin" | sed "s/'/'\\\\''/g")':\"\$PATH\""
      ;;
  esac
  say "Next, run $NAME to see your bill."
}

remove() {
  if [ ! -e "$bin/$NAME" ] && [ ! -L "$bin/$NAME" ]; then
    say "There is no $NAME in $bin."
    return
  fi
  rm -f "$bin/$NAME" || fail "could not remove $bin/$NAME"
  say "Removed $bin/$NAME. Hooks that are still registered in repositories now do nothing."
}

main() {
  parse_options "$@"
  if [ -n "$uninstall" ]; then remove && return; fi
  detect_platform

  work=$(mktemp -d) staged=''
  trap 'rm -rf "$work" ${staged:+"$staged"}' EXIT
  trap 'exit 1' HUP INT TERM

  # When piped, $0 is the shell, and the current folder is not to be trusted with a build.
  here=''
  case $0 in *install.sh) here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) ;; esac
  if [ -z "$from$base_url" ] && [ -n "$here" ] && [ -f "$here/SHA256SUMS" ] && [ -f "$here/$archive" ]; then from=$here; fi
  if [ -z "$from$base_url$RELEASE_VERSION" ] && [ -n "$here" ] && [ -f "$here/build/compile.ts" ]; then
    build_from_source
  else
    if [ -n "$from" ]; then fetch_from_folder; else fetch_from_url; fi
    verify_and_unpack
  fi
  put_in_place
  advise
}

{ main "$@"; }
