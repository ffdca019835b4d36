name: Manual
description: Builds the manual into site/
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: '3.13'
    - uses: example-docs/diagrams@976f6f3b2a5b0c9839861fbac32822bfeb2fbc6b
    - name: Build
      shell: bash
      run: ./tools/build-docs site
