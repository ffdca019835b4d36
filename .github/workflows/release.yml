name: Test and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Bun compiles ahead of time only for the system that it runs on.
  build-linux:
    strategy:
      matrix:
        include:
          - { target: linux-x64, os: ubuntu-latest }
          - { target: linux-arm64, os: ubuntu-24.04-arm }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - name: Check the tag
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)" || { echo "::error::The tag is not package.json's version"; exit 1; }
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version-file: package.json
      - run: bun run release --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/${{ matrix.target }}

  # The other targets are cross-compiled on macOS, which has Apple's tools. Without the secrets, they are signed ad hoc.
  build:
    needs: build-linux
    runs-on: macos-latest
    env:
      SIGNING_IDENTITY: ${{ github.ref_type == 'tag' && secrets.MACOS_SIGNING_IDENTITY || '' }}
      HAS_APPLE_ID: ${{ secrets.APPLE_ID != '' }}
    steps:
      - uses: actions/checkout@v7
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version-file: package.json
      - uses: actions/download-artifact@v8
        with:
          pattern: linux-*
          path: dist
      - name: Import the certificate
        if: env.SIGNING_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db"
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -t 3600 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
      - name: Build
        run: |
          bun run release --reuse linux-x64 --reuse linux-arm64 --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            ${SIGNING_IDENTITY:+--sign "$SIGNING_IDENTITY"}
          codesign --verify --strict --verbose dist/darwin-*/token-optimizer
      - name: Notarize
        if: env.SIGNING_IDENTITY != '' && env.HAS_APPLE_ID == 'true'
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          zip "$RUNNER_TEMP/signed.zip" dist/darwin-*/token-optimizer
          xcrun notarytool submit "$RUNNER_TEMP/signed.zip" --wait --output-format json \
            --apple-id "$APPLE_ID" --team-id "$TEAM_ID" --password "$PASSWORD" | jq -e '.status == "Accepted"'
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/release
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: dist/npm

  # On the very binaries that are published.
  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version-file: package.json
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      - name: Lint, types and all tests
        run: |
          sh install.sh --from dist/release --prefix "$RUNNER_TEMP/installed"
          TOKEN_OPTIMIZER_BINARY="$RUNNER_TEMP/installed/bin/token-optimizer" bun run check

  # The main loop, from `report` to `--undo` with the real Claude Code. On the systems above it is among all tests.
  main-loop:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: oven-sh/setup-bun@v2
        with:
          bun-version-file: package.json
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      - run: bun install --frozen-lockfile && bun install --frozen-lockfile --cwd test/e2e
      - name: On macOS
        if: runner.os == 'macOS'
        run: |
          sh install.sh --from dist/release --prefix "$RUNNER_TEMP/installed"
          TOKEN_OPTIMIZER_BINARY="$RUNNER_TEMP/installed/bin/token-optimizer" bun test --timeout 300000 test/platforms/
      # The other tests need a POSIX shell and symbolic links.
      - name: On Windows, with the portable tests
        if: runner.os == 'Windows'
        env:
          TOKEN_OPTIMIZER_BINARY: ${{ github.workspace }}\dist\installed\token-optimizer.exe
          TOKEN_OPTIMIZER_MAY_EDIT_PATH: "1"
        run: |
          unzip -q dist/release/token-optimizer-windows-x64.zip -d dist/installed
          bun test --timeout 300000 test/platforms/ test/outline/ test/levers/router/{prompts,decide}.test.ts \
            test/config/parse.test.ts test/doctor/windows.test.ts

  publish:
    if: github.ref_type == 'tag'
    needs: [test, main-loop]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes

  # Each of these can be run again by itself if it fails.
  publish-npm:
    needs: publish
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    env:
      HAS_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: npm
          path: npm
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - name: Publish the platforms, and then the launcher that depends on them
        if: env.HAS_TOKEN == 'true' || vars.NPM_TRUSTED_PUBLISHING == 'true'
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          # npm refuses a provenance statement from a private repository.
          NPM_CONFIG_PROVENANCE: ${{ !github.event.repository.private }}
        run: |
          version="${GITHUB_REF_NAME#v}"
          for file in npm/token-optimizer-[a-z]*.tgz "npm/token-optimizer-$version.tgz"; do
            published="$(npm view "$(basename "$file" "-$version.tgz")@$version" version 2>/dev/null)" || published=
            test -n "$published" || npm publish "./$file" --access public
          done

  update-tap:
    if: vars.HOMEBREW_TAP != ''
    needs: publish
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.HOMEBREW_TAP }}
          token: ${{ secrets.HOMEBREW_TAP_TOKEN }}
          path: tap
      - name: Update the tap
        working-directory: tap
        run: |
          install -D -m 644 ../release/token-optimizer.rb Formula/token-optimizer.rb
          git add Formula/token-optimizer.rb
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com" \
            commit -m "token-optimizer $GITHUB_REF_NAME"
          git push
