name: Toolchain
description: Installs Go and the build cache
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - uses: ./.github/actions/cache
    - name: Download modules
      shell: bash
      run: go mod download
