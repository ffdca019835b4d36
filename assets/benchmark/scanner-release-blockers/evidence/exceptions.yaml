# Accepted risks. policy.md says when an entry counts.
exceptions:
  - advisory: EXAMPLE-2026-5937
    package: xmlgrove
    images:
      - '*'
    status: approved
    expires: '2026-08-31'
    owner: team-platform
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-4258
    package: imgfold
    images:
      - accounts
      - mailer
    status: requested
    expires: '2026-05-31'
    owner: team-orders
    reason: The affected function is never called.

  - advisory: EXAMPLE-2026-1029
    package: httpspool
    images:
      - accounts
      - gateway
      - orders
      - search
    status: approved
    expires: '2026-02-28'
    owner: team-orders
    reason: The affected function is never called.

  - advisory: EXAMPLE-2026-2950
    package: tokenmint
    images:
      - orders
    status: approved
    expires: '2026-09-30'
    owner: team-platform
    reason: The fixed version breaks our integration tests.

  - advisory: EXAMPLE-2026-4530
    package: logbarrel
    images:
      - accounts
      - checkout
      - orders
      - search
    status: requested
    expires: '2026-11-30'
    owner: team-storefront
    reason: Input comes only from our own services.

  - advisory: EXAMPLE-2026-6014
    package: fontkiln
    images:
      - basket
      - orders
    status: approved
    expires: '2026-08-31'
    owner: team-identity
    reason: Only a start-up script uses the package.

  - advisory: EXAMPLE-2026-4225
    package: tarnish
    images:
      - gateway
      - reports
    status: requested
    expires: '2026-02-28'
    owner: team-identity
    reason: Only a start-up script uses the package.

  - advisory: EXAMPLE-2026-7797
    package: httpspool
    images:
      - basket
    status: approved
    expires: '2026-07-31'
    owner: team-identity
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-6536
    package: regexa
    images:
      - checkout
      - gateway
      - mailer
    status: approved
    expires: '2026-08-31'
    owner: team-platform
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-4431
    package: httpspool
    images:
      - gateway
    status: approved
    expires: '2026-02-28'
    owner: team-platform
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-2081
    package: httpspool
    images:
      - gateway
      - reports
      - search
    status: approved
    expires: '2026-08-31'
    owner: team-platform
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-5739
    package: imgfold
    images:
      - basket
      - mailer
    status: requested
    expires: '2026-05-31'
    owner: team-platform
    reason: Input comes only from our own services.

  - advisory: EXAMPLE-2026-6999
    package: tarnish
    images:
      - accounts
      - search
    status: approved
    expires: '2026-12-31'
    owner: team-orders
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-5322
    package: sqlbridge
    images:
      - gateway
      - search
    status: approved
    expires: '2026-10-15'
    owner: team-orders
    reason: The fix needs a major upgrade, which is planned.

  - advisory: EXAMPLE-2026-1353
    package: zipline-codec
    images:
      - '*'
    status: approved
    expires: '2026-07-31'
    owner: team-platform
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-8419
    package: httpspool
    images:
      - checkout
    status: revoked
    expires: '2026-09-30'
    owner: team-platform
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-2067
    package: libquill
    images:
      - '*'
    status: approved
    expires: '2026-08-31'
    owner: team-identity
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-2178
    package: imgfold
    images:
      - orders
    status: approved
    expires: '2026-05-31'
    owner: team-storefront
    reason: Only a start-up script uses the package.

  - advisory: EXAMPLE-2026-5895
    package: logbarrel
    images:
      - checkout
    status: approved
    expires: '2026-07-31'
    owner: team-platform
    reason: Only a start-up script uses the package.

  - advisory: EXAMPLE-2026-4027
    package: certpath
    images:
      - mailer
      - orders
    status: approved
    expires: '2026-07-31'
    owner: team-orders
    reason: Only a start-up script uses the package.

  - advisory: EXAMPLE-2026-1087
    package: regexa
    images:
      - basket
      - reports
      - search
    status: approved
    expires: '2026-05-31'
    owner: team-identity
    reason: The fixed version breaks our integration tests.

  - advisory: EXAMPLE-2026-3717
    package: certpath
    images:
      - basket
    status: approved
    expires: '2026-05-31'
    owner: team-storefront
    reason: The affected function is never called.

  - advisory: EXAMPLE-2026-6138
    package: fontkiln
    images:
      - search
    status: approved
    expires: '2026-02-28'
    owner: team-platform
    reason: The fix needs a major upgrade, which is planned.

  - advisory: EXAMPLE-2026-3075
    package: libquill
    images:
      - reports
    status: approved
    expires: '2026-02-28'
    owner: team-identity
    reason: The fix needs a major upgrade, which is planned.

  - advisory: EXAMPLE-2026-3976
    package: netweave
    images:
      - search
    status: requested
    expires: '2026-02-28'
    owner: team-storefront
    reason: The fix needs a major upgrade, which is planned.

  - advisory: EXAMPLE-2026-1055
    package: netweave
    images:
      - '*'
    status: approved
    expires: '2026-07-31'
    owner: team-storefront
    reason: The affected function is never called.

  - advisory: EXAMPLE-2026-3964
    package: certpath
    images:
      - '*'
    status: requested
    expires: '2026-09-30'
    owner: team-orders
    reason: The fix needs a major upgrade, which is planned.

  - advisory: EXAMPLE-2026-7278
    package: tokenmint
    images:
      - gateway
      - orders
    status: approved
    expires: '2026-02-28'
    owner: team-identity
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-8876
    package: logbarrel
    images:
      - gateway
      - orders
    status: approved
    expires: '2026-07-31'
    owner: team-orders
    reason: Input comes only from our own services.

  - advisory: EXAMPLE-2026-6078
    package: imgfold
    images:
      - checkout
    status: approved
    expires: '2026-08-31'
    owner: team-identity
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-3727
    package: zipline-codec
    images:
      - accounts
      - orders
    status: approved
    expires: '2026-11-30'
    owner: team-identity
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-3166
    package: fontkiln
    images:
      - mailer
      - reports
      - search
    status: requested
    expires: '2026-02-28'
    owner: team-identity
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-6999
    package: tarnish
    images:
      - accounts
    status: approved
    expires: '2026-03-31'
    owner: team-orders
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-3273
    package: libquill
    images:
      - basket
      - orders
    status: approved
    expires: '2026-02-28'
    owner: team-orders
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-8288
    package: logbarrel
    images:
      - accounts
    status: approved
    expires: '2026-02-28'
    owner: team-platform
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-6173
    package: imgfold
    images:
      - '*'
    status: approved
    expires: '2026-07-31'
    owner: team-identity
    reason: The fix needs a major upgrade, which is planned.

  - advisory: EXAMPLE-2026-7380
    package: tokenmint
    images:
      - checkout
      - gateway
    status: requested
    expires: '2026-11-30'
    owner: team-platform
    reason: The fixed version breaks our integration tests.

  - advisory: EXAMPLE-2026-3614
    package: tarnish
    images:
      - basket
    status: requested
    expires: '2026-05-31'
    owner: team-identity
    reason: Input comes only from our own services.

  - advisory: EXAMPLE-2026-6822
    package: cronwheel
    images:
      - basket
      - checkout
      - mailer
    status: approved
    expires: '2026-10-15'
    owner: team-platform
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-3719
    package: logbarrel
    images:
      - '*'
    status: approved
    expires: '2026-07-31'
    owner: team-identity
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-4355
    package: fontkiln
    images:
      - checkout
      - reports
      - search
    status: approved
    expires: '2026-11-30'
    owner: team-orders
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-8884
    package: imgfold
    images:
      - basket
      - checkout
      - search
    status: approved
    expires: '2026-08-31'
    owner: team-platform
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-4219
    package: protolace
    images:
      - gateway
    status: approved
    expires: '2026-06-14'
    owner: team-platform
    reason: The affected function is never called.

  - advisory: EXAMPLE-2026-6437
    package: logbarrel
    images:
      - mailer
      - search
    status: approved
    expires: '2026-10-15'
    owner: team-platform
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-3983
    package: tokenmint
    images:
      - checkout
      - reports
    status: approved
    expires: '2026-05-31'
    owner: team-identity
    reason: Input comes only from our own services.

  - advisory: EXAMPLE-2026-7166
    package: tarnish
    images:
      - basket
    status: approved
    expires: '2026-06-15'
    owner: team-storefront
    reason: Input comes only from our own services.

  - advisory: EXAMPLE-2026-3387
    package: zipline-codec
    images:
      - gateway
      - mailer
      - orders
    status: approved
    expires: '2026-07-31'
    owner: team-orders
    reason: The gateway rejects such requests first.

  - advisory: EXAMPLE-2026-6917
    package: cronwheel
    images:
      - accounts
      - checkout
    status: approved
    expires: '2026-07-31'
    owner: team-identity
    reason: The feature is compiled out of our build.

  - advisory: EXAMPLE-2026-9834
    package: tarnish
    images:
      - accounts
      - checkout
      - orders
      - search
    status: approved
    expires: '2026-05-31'
    owner: team-storefront
    reason: The gateway rejects such requests first.
