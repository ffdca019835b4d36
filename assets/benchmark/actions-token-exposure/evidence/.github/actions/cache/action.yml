name: Cache
description: Restores the shared build cache
runs:
  using: composite
  steps:
    - uses: example-build/remote-cache@v2
      with:
        bucket: example-shop-build-cache
