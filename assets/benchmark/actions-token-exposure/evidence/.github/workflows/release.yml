name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  packages: read

concurrency:
  group: release
  cancel-in-progress: false

jobs:
  version:
    name: Work out the version
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      version: ${{ steps.tag.outputs.version }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Read the tag
        id: tag
        run: |
          version="${GITHUB_REF_NAME#v}"
          echo "version=$version" >> "$GITHUB_OUTPUT"

  lint:
    name: Lint
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: example-lint/go-lint@v6
        with:
          args: --timeout 5m
      - name: Check generated code
        run: |
          go generate ./...
          git diff --exit-code

  unit:
    name: Unit tests
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Test
        run: go test -race -coverprofile=cover.out ./...
      - uses: example-coverage/upload@v3
        with:
          file: cover.out

  licences:
    name: Check licences
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions: {}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: List the licences
        run: go run ./tools/licences > licences.csv
      - uses: actions/upload-artifact@v4
        with:
          name: licences
          path: licences.csv
          retention-days: 14

  binaries:
    name: Build binaries
    needs:
      - version
      - lint
      - unit
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        os:
          - linux
          - darwin
          - windows
        arch:
          - amd64
          - arm64
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/toolchain
      - name: Build
        env:
          VERSION: ${{ needs.version.outputs.version }}
          GOOS: ${{ matrix.os }}
          GOARCH: ${{ matrix.arch }}
        run: go build -trimpath -ldflags "-X main.version=$VERSION" -o "dist/shopctl-$GOOS-$GOARCH" ./cmd/shopctl
      - uses: actions/upload-artifact@v4
        with:
          name: bin-${{ matrix.os }}-${{ matrix.arch }}
          path: dist
          retention-days: 3

  console:
    name: Build the console
    needs:
      - version
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    defaults:
      run:
        working-directory: console
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install
        run: npm ci
      - name: Bundle
        env:
          RELEASE: ${{ needs.version.outputs.version }}
        run: |
          npm run build
          npm run size
      - uses: actions/upload-artifact@v4
        with:
          name: console
          path: console/dist
          retention-days: 14

  images:
    name: Build images
    needs:
      - version
      - binaries
      - console
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      packages: write
    strategy:
      fail-fast: false
      matrix:
        image:
          - server
          - agent
          - migrate
    steps:
      - uses: actions/checkout@v4
      - uses: example-build/setup-builder@5f4072bea433e3d1c87b93f303753918a2d88b0f
      - uses: example-build/registry-login@495baf1b019dc4779950a3b34648fc2ad2baa9f2
        with:
          registry: registry.example.com
      - uses: example-build/build-push@d615f4bfc9b502361b6cab2372b31c2c61ccb094
        with:
          file: docker/${{ matrix.image }}.Dockerfile
          tags: registry.example.com/shop/${{ matrix.image }}:${{ needs.version.outputs.version }}
          push: true

  scan:
    name: Scan images
    needs:
      - version
      - images
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: example-sec/image-scan@main
        with:
          image: registry.example.com/shop/server:${{ needs.version.outputs.version }}
          format: sarif
          output: scan.sarif
      - uses: actions/upload-artifact@v4
        with:
          name: scan
          path: scan.sarif
          retention-days: 7

  sbom:
    name: List the components
    needs:
      - images
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions: read-all
    steps:
      - uses: actions/checkout@v4
      - uses: example-sec/sbom@ba66791f2a60eb0a754c5d0fe11a7967c30e088c
        with:
          format: spdx-json
          output: sbom.json
      - uses: actions/upload-artifact@v4
        with:
          name: sbom
          path: sbom.json
          retention-days: 3

  sign:
    name: Sign
    needs:
      - version
      - scan
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      id-token: write
      packages: write
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: example-sec/signer@043a718
      - name: Sign the images
        env:
          VERSION: ${{ needs.version.outputs.version }}
        run: |
          for image in server agent migrate; do
            signer sign "registry.example.com/shop/$image:$VERSION"
          done

  chart:
    name: Publish the chart
    needs:
      - version
      - images
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: example-org/setup-helm@v2
      - name: Package
        env:
          VERSION: ${{ needs.version.outputs.version }}
        run: helm package charts/shop --version "$VERSION" --app-version "$VERSION"
      - name: Push
        run: helm push shop-*.tgz oci://registry.example.com/charts

  sdk-node:
    name: Publish the Node SDK
    needs:
      - version
      - unit
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write
    environment: packages
    defaults:
      run:
        working-directory: sdk/node
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Build
        run: |
          npm ci
          npm run build
      - name: Publish
        run: npm publish --provenance

  sdk-python:
    name: Publish the Python SDK
    needs:
      - version
      - unit
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      id-token: write
    environment: packages
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Build
        run: |
          python -m pip install build
          python -m build sdk/python --outdir dist
      - uses: example-py/publish@release/v1
        with:
          packages-dir: dist

  notes:
    name: Draft the notes
    needs:
      - version
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: docker://registry.example.net/changelog:latest
        with:
          args: --output notes.md
      - uses: actions/upload-artifact@v4
        with:
          name: notes
          path: notes.md
          retention-days: 14

  staging:
    name: Deploy to staging
    needs:
      - version
      - sign
      - chart
    permissions:
      contents: read
      id-token: write
    uses: ./.github/workflows/deploy.yml
    with:
      environment: staging
      version: ${{ needs.version.outputs.version }}

  smoke:
    name: Smoke tests
    needs:
      - staging
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install
        run: npm ci
      - uses: example-test/browsers@v1
        with:
          browsers: chromium
      - name: Run
        env:
          BASE_URL: https://staging.example.com
        run: npm run smoke
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: traces
          path: test-results
          retention-days: 14

  load:
    name: Load test
    needs:
      - staging
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: example-cloud/login@16995ebc9fe671f846198bedfdae01225c935092
        with:
          role: arn:aws:iam::111122223333:role/load-test
          region: eu-west-1
      - name: Replay an hour of traffic
        run: ./tools/replay --target https://staging.example.com --rate 400 --report load.json
      - uses: actions/upload-artifact@v4
        with:
          name: load
          path: load.json
          retention-days: 3

  production:
    name: Deploy to production
    needs:
      - version
      - smoke
      - load
    permissions:
      contents: read
      id-token: write
    uses: ./.github/workflows/deploy.yml
    with:
      environment: production
      version: ${{ needs.version.outputs.version }}

  release:
    name: Publish the release
    needs:
      - production
      - notes
      - sbom
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: notes
          path: .
      - uses: actions/download-artifact@v4
        with:
          pattern: bin-*
          path: dist
          merge-multiple: true
      # - uses: example-bots/release-assets@v2
      - name: Checksums
        run: |
          cd dist
          sha256sum -- * > SHA256SUMS
      - name: Create
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --notes-file notes.md

  docs:
    name: Publish the manual
    needs:
      - release
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/docs-site
      - name: Push the site
        run: |
          git -C site add --all
          git -C site commit -m "Publish $GITHUB_REF_NAME"
          git -C site push origin HEAD:pages

  mirror:
    name: Mirror the downloads
    needs:
      - release
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions: write-all
    steps:
      - uses: actions/checkout@v4
      - uses: example-cloud/login@16995ebc9fe671f846198bedfdae01225c935092
        with:
          role: arn:aws:iam::111122223333:role/downloads
          region: eu-west-1
      - name: Fetch
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release download "$GITHUB_REF_NAME" --dir dist
      - name: Copy
        run: aws s3 sync dist "s3://example-shop-downloads/$GITHUB_REF_NAME/"

  milestone:
    name: Close the milestone
    needs:
      - version
      - release
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      issues: write
    steps:
      - uses: example-bots/close-milestone@v2
        with:
          title: ${{ needs.version.outputs.version }}

  bump:
    name: Open the next version
    needs:
      - version
      - release
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main
      - name: Raise the version
        run: ./tools/bump --next-minor
      - uses: example-org/open-pull-request@v4
        with:
          branch: bump/${{ needs.version.outputs.version }}
          title: Start the next version

  announce:
    name: Announce
    needs:
      - version
      - release
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # permissions: {}
    steps:
      - uses: example-bots/chat-message@v1
        with:
          channel: releases
          text: Version ${{ needs.version.outputs.version }} is out
