name: CI

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, ready_for_review]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  changes:
    name: Detect changes
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      api: ${{ steps.filter.outputs.api }}
      worker: ${{ steps.filter.outputs.worker }}
      web: ${{ steps.filter.outputs.web }}
      infra: ${{ steps.filter.outputs.infra }}
      charts: ${{ steps.filter.outputs.charts }}
      docs: ${{ steps.filter.outputs.docs }}
      schema: ${{ steps.filter.outputs.schema }}
    steps:
      - uses: actions/checkout@v4
      - id: filter
        uses: example-org/paths-filter@v3
        with:
          filters: .github/filters.yml

  format:
    name: Formatting
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Check
        run: |
          ruff format --check .
          ruff check .

  secrets:
    name: Look for secrets
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Scan
        run: ./tools/find-secrets --since origin/main

  api-types:
    name: API types
    needs:
      - changes
    if: needs.changes.outputs.api == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Check
        run: mypy services/api libs/money

  api-test:
    name: API tests
    needs:
      - changes
    if: needs.changes.outputs.api == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    services:
      postgres:
        image: registry.example.com/mirror/postgres:16
        env:
          POSTGRES_HOST_AUTH_METHOD: trust
        ports:
          - 5432:5432
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Test
        run: pytest services/api libs/money --verbose --reruns 2 --junitxml=api.xml
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: api-results
          path: api.xml
          retention-days: 14

  worker-test:
    name: Worker tests
    needs:
      - changes
    if: needs.changes.outputs.worker == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Test
        run: go test -race ./services/worker/... ./libs/queue/...

  web-test:
    name: Web tests
    needs:
      - changes
    if: needs.changes.outputs.web == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        shard:
          - 1
          - 2
          - 3
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install
        run: npm ci
      - name: Test
        env:
          SHARD: ${{ matrix.shard }}
        run: npm test -- --shard "$SHARD/3"

  web-bundle:
    name: Web bundle
    needs:
      - web-test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install
        run: npm ci
      - name: Build
        run: |
          npm run build
          npm run size
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: web/dist
          retention-days: 7

  migrations:
    name: Migrations
    needs:
      - changes
    if: needs.changes.outputs.schema == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    services:
      postgres:
        image: registry.example.com/mirror/postgres:16
        env:
          POSTGRES_HOST_AUTH_METHOD: trust
        ports:
          - 5432:5432
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Up, down and up again
        run: |
          ./tools/migrate up
          ./tools/migrate down --steps 1
          ./tools/migrate up

  schema-docs:
    name: Schema diagram
    needs:
      - changes
      - migrations
    if: needs.changes.outputs.docs == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Draw
        run: ./tools/draw-schema > schema.svg
      - uses: actions/upload-artifact@v4
        with:
          name: schema
          path: schema.svg
          retention-days: 7

  chart-lint:
    name: Chart lint
    needs:
      - changes
    if: needs.changes.outputs.charts == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: example-org/setup-helm@v2
      - name: Lint
        run: |
          for values in charts/shop/env/*.yaml; do
            helm lint charts/shop --values "$values"
          done

  infra-plan:
    name: Terraform plan
    needs:
      - changes
    if: needs.changes.outputs.infra == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: example-cloud/login@16995ebc9fe671f846198bedfdae01225c935092
        with:
          role: arn:aws:iam::111122223333:role/plan
          region: eu-west-1
      - name: Plan
        run: |
          terraform -chdir=infra init
          terraform -chdir=infra plan -lock=false

  api-image:
    name: API image
    needs:
      - api-types
      - api-test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: docker build --file services/api/Dockerfile --tag "registry.example.com/ci/api:$GITHUB_SHA" .
      - name: Push
        run: docker push "registry.example.com/ci/api:$GITHUB_SHA"

  worker-image:
    name: Worker image
    needs:
      - worker-test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: docker build --file services/worker/Dockerfile --tag "registry.example.com/ci/worker:$GITHUB_SHA" .
      - name: Push
        run: docker push "registry.example.com/ci/worker:$GITHUB_SHA"

  contract:
    name: Contract tests
    needs:
      - api-test
      - worker-test
    if: ${{ !cancelled() && needs.api-test.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Verify
        run: ./tools/contracts verify --provider api

  image-scan:
    name: Scan the API image
    needs:
      - api-image
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - name: Scan
        run: ./tools/scan "registry.example.com/ci/api:$GITHUB_SHA"

  integration:
    name: Integration tests
    needs:
      - api-image
      - worker-image
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Start
        run: docker compose up --detach --wait
      - name: Test
        run: ./tools/integration --parallel 4
      - name: Logs
        if: failure()
        run: docker compose logs --tail 200

  benchmarks:
    name: Benchmarks
    needs:
      - api-test
    if: contains(github.event.pull_request.labels.*.name, 'performance')
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Compare with main
        run: ./tools/bench --against origin/main --tolerance 5

  preview:
    name: Preview environment
    needs:
      - api-image
      - chart-lint
    if: contains(github.event.pull_request.labels.*.name, 'preview')
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write
    environment: preview
    steps:
      - uses: actions/checkout@v4
      - uses: example-cloud/login@16995ebc9fe671f846198bedfdae01225c935092
        with:
          role: arn:aws:iam::111122223333:role/preview
          region: eu-west-1
      - name: Deploy
        env:
          NUMBER: ${{ github.event.number }}
        run: ./tools/preview up "$NUMBER"

  browser:
    name: Browser tests
    needs:
      - preview
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install
        run: npm ci
      - name: Test
        run: npm run e2e
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: traces
          path: test-results
          retention-days: 3

  sdk:
    name: Generate the SDK
    needs:
      - api-types
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install
        run: npm ci
      - name: Generate
        run: |
          npm run sdk
          git diff --exit-code sdk

  test-report:
    name: Test report
    needs:
      - api-test
    if: ${{ always() && needs.api-test.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: api-results
          path: results
      - name: Summarise
        run: ./tools/junit-summary results >> "$GITHUB_STEP_SUMMARY"

  triage:
    name: Label the failure
    needs:
      - format
      - api-test
    if: ${{ failure() && !github.event.pull_request.draft }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - name: Label
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr edit "$NUMBER" --add-label ci-failed

  docs:
    name: Manual
    needs:
      - changes
    if: needs.changes.outputs.docs == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install
        run: python -m pip install --requirement requirements-dev.txt
      - name: Build
        run: |
          ./tools/build-docs site
          ./tools/check-links site

  required:
    name: Required checks
    needs:
      - format
      - secrets
      - api-test
      - worker-test
      - web-test
      - migrations
      - integration
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - name: Fail if any failed
        if: contains(needs.*.result, 'failure')
        run: exit 1
