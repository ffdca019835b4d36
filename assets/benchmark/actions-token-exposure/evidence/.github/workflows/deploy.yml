name: Deploy

on:
  workflow_call:
    inputs:
      environment:
        type: string
        required: true
      version:
        type: string
        required: true

jobs:
  deploy:
    name: Roll out
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: ${{ inputs.environment }}
    steps:
      - uses: actions/checkout@v4
      - uses: example-cloud/login@16995ebc9fe671f846198bedfdae01225c935092
        with:
          role: arn:aws:iam::111122223333:role/deploy
          region: eu-west-1
      - uses: example-org/setup-helm@v2
      - name: Upgrade
        env:
          VERSION: ${{ inputs.version }}
        run: helm upgrade shop oci://registry.example.com/charts/shop --version "$VERSION" --wait
      - if: inputs.environment == 'production'
        uses: example-observe/deploy-marker@v3
        with:
          version: ${{ inputs.version }}
