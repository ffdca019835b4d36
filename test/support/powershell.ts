/** The real PowerShell. Its tests are skipped on a machine without it, except where `REQUIRE_PWSH` is set, as in CI. */
export const PWSH = Bun.which("pwsh");
if (!PWSH && process.env.REQUIRE_PWSH) throw new Error("REQUIRE_PWSH is set, but there is no pwsh on PATH");

export const PWSH_ENV = {
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  POWERSHELL_TELEMETRY_OPTOUT: "1",
  POWERSHELL_UPDATECHECK: "Off",
};

/** What each script prints. One process runs them all, because starting it takes far longer than they do. */
export function runInPowerShell(repo, scripts) {
  const loop = `
    $root = $PWD.Path
    $printed = foreach ($script in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
      Set-Location -LiteralPath $root
      $objects = & ([scriptblock]::Create("trap { continue }; $script")) 2>$null
      -join @(foreach ($object in $objects) { if ($null -ne $object) { "$object\`n" } })
    }
    ConvertTo-Json @($printed) -EscapeHandling EscapeNonAscii`;
  const { stdout } = Bun.spawnSync([PWSH, "-NoProfile", "-NonInteractive", "-Command", loop], {
    cwd: repo.root,
    env: { ...PWSH_ENV, HOME: repo.home, PATH: "/usr/bin:/bin" },
    stdin: Buffer.from(JSON.stringify(scripts)),
  });
  return JSON.parse(stdout.toString());
}
