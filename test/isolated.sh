#!/bin/sh
# Runs a command in a network namespace that has only loopback, so that no real client can reach a provider.
PATH="$PATH:/usr/sbin:/sbin"
for flags in -n -rn; do
  if unshare "$flags" ip link set lo up 2>/dev/null; then
    exec unshare "$flags" sh -c 'ip link set lo up && exec "$@"' sh "$@"
  fi
done
echo "No network namespace here: the clients are kept offline by their settings and a dead proxy only." >&2
exec "$@"
