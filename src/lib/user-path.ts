/** The PATH that Windows keeps for a user, which programs get when they are started from the desktop. */
import { UserError } from "./errors.ts";

/**
 * The value is read and written through the registry, since .NET would expand its `%VARIABLES%` for good. Deleting a
 * variable through .NET then tells running programs, the desktop among them, to read the environment again.
 */
const ADD_FOLDER = [
  "$ErrorActionPreference = 'Stop'",
  "$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')",
  "$entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })",
  "$expanded = @($entries | ForEach-Object { [Environment]::ExpandEnvironmentVariables($_).TrimEnd('\\') })",
  "if ($expanded -contains $env:FOLDER_TO_ADD) { 'present'; exit }",
  "$key.SetValue('Path', ($entries + $env:FOLDER_TO_ADD) -join ';', 'ExpandString')",
  "[Environment]::SetEnvironmentVariable('TOKEN_OPTIMIZER_UNUSED', [NullString]::Value, 'User')",
  "'added'",
].join("; ");

/** Returns false if the folder was there already. */
export function addToUserPath(folder: string): boolean {
  const command = ["powershell", "-NoProfile", "-NonInteractive", "-Command", ADD_FOLDER];
  const env = { ...Bun.env, FOLDER_TO_ADD: folder };
  const { stdout, stderr } = Bun.spawnSync(command, { env, timeout: 60_000 });
  const result = stdout.toString().trim();
  if (result === "added" || result === "present") return result === "added";
  const cause = stderr.toString().trim().split(/\r?\n/)[0] || "PowerShell gave no answer";
  throw new UserError(`could not add ${folder} to your PATH (${cause}). Add it under Settings, Environment Variables`);
}
