#!/bin/sh
# OWNERSHIP MARKER: token-optimizer
# Checks, offline, that your client can delegate a held-back read, and records the result in this folder.
cd "$(dirname "$0")/../.." || exit 1
PATH="$PATH:{{folders}}"
exec token-optimizer probe "$@"
