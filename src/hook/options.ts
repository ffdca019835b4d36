export interface HookOptions {
  platform: string;
  config: string | undefined;
}

/**
 * The hook's options, or undefined if these arguments are for the CLI. `hook` is also what optimize.sh's flags mean
 * when they name no other mode. Unknown flags are ignored: a usage error here would block a tool call.
 */
export function hookOptions(argv: string[]): HookOptions | undefined {
  const platform = flagValue(argv, "platform") ?? flagValue(argv, "client");
  const config = flagValue(argv, "config");
  const mode = flagValue(argv, "mode");
  const implied = argv[0]?.startsWith("--") && (mode ? mode === "hook" : Boolean(platform ?? config));
  if (!(argv[0] === "hook" || implied) || argv.includes("--help") || argv.includes("-h")) return undefined;
  return { platform: platform ?? "none", config };
}

export function flagValue(argv: string[], name: string): string | undefined {
  let value: string | undefined;
  let previous = "";
  for (const arg of argv) {
    if (arg.startsWith(`--${name}=`)) value = arg.slice(name.length + 3);
    else if (previous === `--${name}`) value = arg;
    previous = arg;
  }
  return value || undefined;
}
