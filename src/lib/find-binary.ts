/** How whatever runs inside a client finds our binary. The mod bundles this file, so it imports nothing. */

/** The folders that are searched after PATH, which is minimal when a client is started from a desktop. */
export const USUAL_FOLDERS = [
  "$HOME/.local/bin",
  "/usr/local/bin",
  "/opt/homebrew/bin",
  "/home/linuxbrew/.linuxbrew/bin",
];

/** The POSIX shell statement that adds those folders. */
export const EXTEND_PATH = `PATH="\${PATH:-/bin}:${USUAL_FOLDERS.join(":")}"`;
