# Installs token-optimizer on Windows, in Windows PowerShell 5.1 or PowerShell 7. It needs no administrator.
# All of it is one block. So a download that is cut short runs nothing, and `iex` leaves nothing in the user's session.
# This file is ASCII only, since 5.1 reads a script in the system's code page.
& {
  $ErrorActionPreference = 'Stop'

  # The release build fills these in.
  $ReleaseUrl = ''
  $ReleaseVersion = ''

  $Name = 'token-optimizer'
  $Archive = "$Name-windows-x64.zip"
  # This is empty when the script is piped to `iex`.
  $ScriptFile = {}.File

  $Usage = @'
Usage: install.ps1 [OPTIONS]

  --prefix DIR     Install to DIR\bin. Default: %LOCALAPPDATA%\token-optimizer
  --from DIR       Install from a copy of the release folder, with no network
  --base-url URL   Download from a mirror of the release folder
  --version X.Y.Z  Install that version. Without a value, print this script's
  --no-path        Leave your PATH as it is
  --uninstall      Remove the binary and its entry in PATH. Your history stays

Run again to upgrade. PowerShell's own spelling works too, as in -BaseUrl.

Example: powershell -ExecutionPolicy Bypass -File install.ps1 --from E:\release
'@

  function Stop-OnUsage($message) { throw [ArgumentException]$message }

  # Returns the options by their names without dashes. An option that has no value is an empty string.
  function Read-Options($words) {
    $options = @{}
    for ($at = 0; $at -lt $words.Count; $at++) {
      $option, $value = "$($words[$at])" -split '=', 2
      $key = $option -replace '-'
      $takesValue = $key -in 'prefix', 'from', 'baseurl', 'version'
      if ($option -notlike '-*' -or -not ($takesValue -or $key -in 'nopath', 'uninstall', 'help', 'h')) {
        Stop-OnUsage "unknown option $option; see --help"
      }
      if ($takesValue -and $null -eq $value -and $at + 1 -lt $words.Count -and $words[$at + 1] -notlike '-*') {
        $value = $words[++$at]
      }
      if ($takesValue -and -not $value -and $key -ne 'version') { Stop-OnUsage "$option needs a value" }
      $options[$key] = "$value"
    }
    if ($options.from -and $options.baseurl) { Stop-OnUsage 'give --from or --base-url, not both' }
    if ($options.version -match '[^0-9a-z.+-]') { Stop-OnUsage "$($options.version) is not a version" }
    $options
  }

  # .NET would start a relative path at the process's folder, which is not PowerShell's.
  function Resolve-Folder($path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($path).TrimEnd('\')
  }

  function Save-Download($url, $file, $work) {
    $client = New-Object Net.WebClient
    try { $client.DownloadFile("$url/$file", "$work\$file") }
    catch { throw "could not download $url/${file}: $($_.Exception.GetBaseException().Message)" }
    finally { $client.Dispose() }
  }

  # A version's files are in BASE/vVERSION. A mirror of only one release may have them in BASE itself.
  function Get-FromUrl($url, $version, $work) {
    if (-not $url) { Stop-OnUsage 'this script has no download address: give --base-url URL or --from DIR' }
    # An older .NET does not offer TLS 1.2 unless asked. The value 0 leaves the choice to Windows, which does.
    if ([int][Net.ServicePointManager]::SecurityProtocol -ne 0) {
      [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 3072
    }
    $url = $url.TrimEnd('/')
    if ($version) {
      $versioned = ($url -replace '/v\d+\.\d+\.\d+[^/]*$') + "/v$version"
      try { Save-Download $versioned 'SHA256SUMS' $work; $url = $versioned } catch { Write-Verbose "$_" }
    }
    foreach ($file in 'SHA256SUMS', $Archive) { Save-Download $url $file $work }
  }

  function Get-FromFolder($folder, $work) {
    foreach ($file in 'SHA256SUMS', $Archive) {
      if (-not [IO.File]::Exists("$folder\$file")) { throw "$folder has no $file" }
      [IO.File]::WriteAllBytes("$work\$file", [IO.File]::ReadAllBytes("$folder\$file"))
    }
  }

  # Returns the path of the unpacked binary.
  function Expand-Checked($work) {
    $line = [IO.File]::ReadAllLines("$work\SHA256SUMS") -match "^\s*[0-9a-f]+\s+\*?$([regex]::Escape($Archive))\s*$"
    if (-not $line) { throw "SHA256SUMS has no checksum for $Archive" }
    $hash = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes("$work\$Archive"))
    if (([BitConverter]::ToString($hash) -replace '-') -ne (-split $line[0])[0]) {
      throw "the checksum of $Archive does not match SHA256SUMS; nothing was changed"
    }
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory("$work\$Archive", "$work\unpacked")
    if (-not [IO.File]::Exists("$work\unpacked\$Name.exe")) { throw "$Archive has no $Name.exe" }
    "$work\unpacked\$Name.exe"
  }

  # Returns nothing if the program does not run. A first run also moves the history of 0.3.0 out of the binary's folder.
  function Read-Version($program) {
    # Otherwise 5.1 can take a note on the program's standard error for a failure.
    $ErrorActionPreference = 'Continue'
    try { $printed = & $program --version } catch { return }
    if ($LASTEXITCODE -eq 0) { "$printed".Trim() }
  }

  # Windows lets a running program be renamed, but neither replaced nor deleted. Returns the new name.
  function Move-Aside($binary) {
    $aside = "$binary.replaced-$([DateTimeOffset]::UtcNow.ToUnixTimeMilliseconds())"
    [IO.File]::Move($binary, $aside)
    $aside
  }

  # Those that still run are left for the next time, and returned.
  function Remove-Replaced($bin) {
    foreach ($file in [IO.Directory]::GetFiles($bin, "$Name.exe.replaced-*")) {
      try { [IO.File]::Delete($file) } catch { $file }
    }
  }

  # The new binary is tried beside the old one, and takes its place only if it runs.
  function Install-Binary($built, $bin, $version) {
    $binary, $staged = "$bin\$Name.exe", "$bin\$Name.new-$PID.exe"
    try {
      try { $null = [IO.Directory]::CreateDirectory($bin); [IO.File]::Copy($built, $staged, $true) }
      catch { throw "cannot write to ${bin}: $($_.Exception.GetBaseException().Message)" }
      $installed = Read-Version $staged
      if (-not $installed) { throw 'the new binary does not run here, so nothing was changed' }
      if ($version -and $version -ne $installed) { throw "version $version was not found, only $installed; nothing was changed" }
      $previous, $aside = $null
      if ([IO.File]::Exists($binary)) { $previous = Read-Version $binary; $aside = Move-Aside $binary }
      try { [IO.File]::Move($staged, $binary) }
      catch { if ($aside) { [IO.File]::Move($aside, $binary) }; throw }
    } finally {
      if ([IO.File]::Exists($staged)) { [IO.File]::Delete($staged) }
    }
    $null = Remove-Replaced $bin
    "Installed $Name $installed to $binary$(if ($previous) { ", in place of $previous" })."
  }

  function Select-Others($path, $bin) {
    $path -split ';' | Where-Object { $_ -and [Environment]::ExpandEnvironmentVariables($_).TrimEnd('\') -ne $bin }
  }

  # Adds the folder to the user's PATH or takes it out, and returns whether that was a change. It goes through the
  # registry, since .NET would expand the %VARIABLES% of the other entries for good.
  function Set-OnPath($bin, $isWanted) {
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    $path = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames')
    $entries = @(Select-Others $path $bin)
    $isPresent = $entries.Count -lt @($path -split ';' | Where-Object { $_ }).Count
    if ($isPresent -eq $isWanted) { return $false }
    if ($isWanted) { $entries += $bin }
    $key.SetValue('Path', $entries -join ';', 'ExpandString')
    # Deleting a variable through .NET tells running programs, the desktop among them, to read the environment again.
    [Environment]::SetEnvironmentVariable('TOKEN_OPTIMIZER_UNUSED', [NullString]::Value, 'User')
    $true
  }

  function Add-ToPath($bin) {
    if (Set-OnPath $bin $true) { "Added $bin to your PATH. Restart your other terminals and clients, so that they find it." }
    if (($env:Path -split ';') -notcontains $bin) { $env:Path = "$($env:Path.TrimEnd(';'));$bin" }
    $found = @(Get-Command $Name -CommandType Application, ExternalScript)[0].Path
    if ($found -ne "$bin\$Name.exe") { "Note: $found comes first on your PATH." }
  }

  # It deletes only the files that a release brought. A folder that others share stays on PATH.
  function Uninstall-Binary($bin, $isOwnFolder, $editsPath) {
    $binary = "$bin\$Name.exe"
    if ([IO.File]::Exists($binary)) {
      $null = Move-Aside $binary
      "Removed $binary. Hooks that are still registered now do nothing."
    } else {
      "There is no $Name in $bin."
    }
    if ([IO.Directory]::Exists($bin)) {
      Remove-Replaced $bin | ForEach-Object { "$_ is still running. Delete it once it has ended." }
      if ($isOwnFolder) { 'LICENSE', 'THIRD-PARTY-NOTICES.txt' | ForEach-Object { [IO.File]::Delete("$bin\$_") } }
      if (-not [IO.Directory]::GetFileSystemEntries($bin)) { [IO.Directory]::Delete($bin) }
      elseif ($isOwnFolder) { "$bin stays, since it has other files." }
    }
    $isUnused = $isOwnFolder -or -not [IO.Directory]::Exists($bin)
    if ($editsPath -and $isUnused -and (Set-OnPath $bin $false)) { "Took $bin out of your PATH." }
  }

  function Invoke-Installer($options) {
    if ($options.ContainsKey('help') -or $options.ContainsKey('h')) { return $Usage }
    if ($options.version -eq '') { if ($ReleaseVersion) { return $ReleaseVersion } else { return 'unreleased' } }
    if ([Environment]::OSVersion.Platform -ne 'Win32NT') { throw 'this script is for Windows; elsewhere, use install.sh' }
    $bin = if ($options.prefix) { "$(Resolve-Folder $options.prefix)\bin" } else { "$env:LOCALAPPDATA\$Name" }
    $editsPath = -not $options.ContainsKey('nopath')
    if ($options.ContainsKey('uninstall')) { return Uninstall-Binary $bin (-not $options.prefix) $editsPath }
    if ($editsPath -and $bin.Contains(';')) { Stop-OnUsage "$bin has a semicolon, so it cannot be on PATH" }

    $from = if ($options.from) { Resolve-Folder $options.from }
    $here = if ($ScriptFile) { [IO.Path]::GetDirectoryName($ScriptFile) }
    if (-not $from -and -not $options.baseurl -and $here -and [IO.File]::Exists("$here\$Archive")) { $from = $here }
    $url = if ($options.baseurl) { $options.baseurl } else { $ReleaseUrl }
    $version = $options.version -replace '^v'

    $work = [IO.Directory]::CreateDirectory([IO.Path]::GetTempPath() + "$Name-$([Guid]::NewGuid())").FullName
    try {
      if ($from) { Get-FromFolder $from $work } else { Get-FromUrl $url $version $work }
      Install-Binary (Expand-Checked $work) $bin $version
    } finally {
      # A virus scanner may still have a file open.
      try { [IO.Directory]::Delete($work, $true) } catch { Write-Verbose "$_" }
    }
    if ($editsPath) { Add-ToPath $bin }
    "Next, run $Name to see your bill."
  }

  try {
    Invoke-Installer (Read-Options $args)
  } catch {
    $message = "install.ps1: $($_.Exception.GetBaseException().Message)"
    # Under `iex`, an exit would close the user's terminal.
    if (-not $ScriptFile) { throw $message }
    [Console]::Error.WriteLine($message)
    if ($_.Exception -is [ArgumentException]) { exit 2 } else { exit 1 }
  }
} @args
