/** Where this system keeps our files in a `Repo`'s home, as paths from its repository. */

const inHome = (xdg) =>
  `../home/${process.platform === "darwin" ? "Library/Application Support" : xdg}/token-optimizer`;

export const CONFIG_FOLDER = inHome(".config");
export const DATA_FOLDER = inHome(".local/share");
export const STATE_FOLDER = inHome(".local/state");

export const USER_CONFIG = `${CONFIG_FOLDER}/config.yaml`;
export const USER_LOG = `${STATE_FOLDER}/decisions.log`;
