release: '2026.24'
date: '2026-06-15'
images:
  - name: accounts
    tag: 2.5.1
  - name: basket
    tag: 3.9.1
  - name: checkout
    tag: 4.14.1
  - name: gateway
    tag: 3.17.1
  - name: mailer
    tag: 7.5.1
  - name: orders
    tag: 3.15.1
  - name: search
    tag: 5.3.1
