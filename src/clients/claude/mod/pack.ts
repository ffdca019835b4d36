/**
 * Bundles the mod at build time, as a macro. A macro cannot call the bundler that is running it, so it starts another.
 */
export function packMod(): string {
  const command = [process.execPath, "build", "register.ts", "--format=esm"];
  const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: import.meta.dir });
  if (!success) throw new Error(`the mod does not build: ${stderr}`);
  return stdout.toString();
}
