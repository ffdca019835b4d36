global:
  resolve_timeout: 5m

route:
  receiver: catch-all
  group_by: [alertname, cluster]
  group_wait: 30s
  group_interval: 1m
  repeat_interval: 4h
  routes:
    # Proves that the pipeline is alive.
    - receiver: heartbeat
      matchers:
        - alertname="Watchdog"
      repeat_interval: 1m
      group_wait: 0s

    # Nothing outside production notifies anyone.
    - receiver: discard
      matchers:
        - env=~"dev|test|preview-.*"

    # Every urgent alert is recorded.
    - receiver: incident-log
      matchers:
        - severity=~"critical|page"
        - env!="staging"
      continue: true

    # Drop every Info and Debug alert.
    - receiver: discard
      matchers:
        - alertname=~"Info|Debug.*"

    # Security sees these as well as the owning team.
    - receiver: security-chat
      matchers:
        - category=~"auth|intrusion"
      continue: true
      routes:
        - receiver: security-pager
          matchers:
            - severity="critical"
            - source!~"scanner.*"
        - receiver: security-tickets
          matchers:
            - severity="warning"
          repeat_interval: 24h

    # Slow problems become tickets.
    - receiver: capacity-tickets
      matchers:
        - alertname=~".*(Quota|Capacity).*"
        - severity!="critical"
      repeat_interval: 48h

    # Every database alert goes to the data team.
    - receiver: data-chat
      matchers:
        - service=~"postgres|broker|cache"
      group_by: [alertname, service, cluster]
      routes:
        - receiver: data-pager
          matchers:
            - severity="critical"
            - role="primary"
        - receiver: data-tickets
          matchers:
            - alertname=~"Backup.+"
          continue: true
        - matchers:
            - role!="primary"
          repeat_interval: 12h
          routes:
            - receiver: discard
              matchers:
                - maintenance="true"
            - receiver: data-tickets
              matchers:
                - severity="warning"

    - receiver: identity-chat
      matchers:
        - team="identity"
      repeat_interval: 3h
      routes:
        - receiver: identity-pager
          matchers:
            - severity="critical"
            - service=~"login|tokens"
        - receiver: identity-tickets
          matchers:
            - severity="info"
          repeat_interval: 24h

    - receiver: storefront-chat
      matchers:
        - team="storefront"
      group_wait: 1m
      routes:
        - receiver: storefront-pager
          matchers:
            - slo=~".+"
            - burn="fast"
        - receiver: storefront-tickets
          matchers:
            - burn="slow"
        - receiver: discard
          matchers:
            - source="synthetic"
            - region="lab"

    - receiver: payments-chat
      matchers:
        - team=~"payments|billing"
      repeat_interval: 2h
      routes:
        # Compliance gets a copy of everything in card scope.
        - receiver: compliance-mail
          matchers:
            - pci!=""
          repeat_interval: 24h
          continue: true
        # Europe has its own rota.
        - matchers:
            - region=~"eu"
          routes:
            - receiver: payments-eu-pager
              matchers:
                - severity="critical"
        - matchers:
            - region!~"us-.*"
          repeat_interval: 45m
          routes:
            - receiver: payments-tickets
              matchers:
                - severity="warning"
              repeat_interval: 8h
            - receiver: payments-intl-pager
              matchers:
                - severity="critical"
                - tier!="batch"
        # All remaining critical alerts page.
        - receiver: payments-pager
          matchers:
            - severity="critical"
          repeat_interval: 15m

    - receiver: search-chat
      matchers:
        - team="search"
      group_interval: 10m
      routes:
        - receiver: search-pager
          matchers:
            - severity="critical"
            - index=~"products|categories"
        - receiver: search-tickets
          matchers:
            - alertname=~"Reindex.*"

    - receiver: delivery-chat
      matchers:
        - team="delivery"
      routes:
        - receiver: carrier-desk
          matchers:
            - carrier=~".+"
          continue: true
        - receiver: delivery-pager
          matchers:
            - severity="critical"
        - receiver: delivery-tickets
          matchers:
            - severity="info"

    - receiver: warehouse-chat
      matchers:
        - team="warehouse"
      routes:
        - receiver: warehouse-pager
          matchers:
            - severity="critical"
            - site=~"north|south"
        - receiver: warehouse-tickets
          matchers:
            - device=~"scanner|printer"
          repeat_interval: 24h

    # The platform team.
    - receiver: platform-chat
      matchers:
        - team=~"platform|"
      repeat_interval: 6h
      routes:
        - receiver: network-chat
          matchers:
            - layer="network"
          continue: true
          routes:
            - receiver: network-pager
              matchers:
                - severity="critical"
                - scope!="node"
        - receiver: platform-pager
          matchers:
            - severity="critical"
            - layer!~"network|storage"
          repeat_interval: 30m
        - receiver: platform-tickets
          matchers:
            - alertname=~"Certificate.*"

    - receiver: mobile-chat
      matchers:
        - team="mobile"
      routes:
        - receiver: mobile-pager
          matchers:
            - severity="critical"
            - channel="stable"
        - receiver: discard
          matchers:
            - channel="nightly"

    - receiver: analytics-chat
      matchers:
        - team="analytics"
      routes:
        - receiver: analytics-tickets
          matchers:
            - pipeline=~".+"
          repeat_interval: 24h
        - receiver: analytics-pager
          matchers:
            - severity="critical"

    # Safety net: no critical alert goes without a page.
    - receiver: duty-pager
      matchers:
        - severity="critical"

receivers:
  - name: analytics-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/analytics
        send_resolved: true
        max_alerts: 10
  - name: analytics-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/analytics
        send_resolved: true
  - name: analytics-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/analytics
        send_resolved: false
  - name: capacity-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/capacity
        send_resolved: false
  - name: carrier-desk
    webhook_configs:
      - url: https://hooks.example.com/alerts/carrier-desk
        send_resolved: true
  - name: catch-all
    webhook_configs:
      - url: https://hooks.example.com/alerts/catch-all
        send_resolved: true
  - name: compliance-mail
    email_configs:
      - to: compliance@example.com
        from: alerts@example.com
        smarthost: smtp.example.com:587
  - name: data-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/data
        send_resolved: true
        max_alerts: 10
  - name: data-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/data
        send_resolved: true
  - name: data-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/data
        send_resolved: false
  - name: delivery-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/delivery
        send_resolved: true
        max_alerts: 10
  - name: delivery-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/delivery
        send_resolved: true
  - name: delivery-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/delivery
        send_resolved: false
  - name: discard
  - name: duty-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/duty
        send_resolved: true
  - name: heartbeat
    webhook_configs:
      - url: https://hooks.example.com/alerts/heartbeat
        send_resolved: true
  - name: identity-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/identity
        send_resolved: true
        max_alerts: 10
  - name: identity-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/identity
        send_resolved: true
  - name: identity-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/identity
        send_resolved: false
  - name: incident-log
    webhook_configs:
      - url: https://hooks.example.com/alerts/incident-log
        send_resolved: true
  - name: mobile-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/mobile
        send_resolved: true
        max_alerts: 10
  - name: mobile-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/mobile
        send_resolved: true
  - name: network-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/network
        send_resolved: true
        max_alerts: 10
  - name: network-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/network
        send_resolved: true
  - name: payments-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/payments
        send_resolved: true
        max_alerts: 10
  - name: payments-eu-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/payments-eu
        send_resolved: true
  - name: payments-intl-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/payments-intl
        send_resolved: true
  - name: payments-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/payments
        send_resolved: true
  - name: payments-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/payments
        send_resolved: false
  - name: platform-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/platform
        send_resolved: true
        max_alerts: 10
  - name: platform-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/platform
        send_resolved: true
  - name: platform-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/platform
        send_resolved: false
  - name: search-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/search
        send_resolved: true
        max_alerts: 10
  - name: search-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/search
        send_resolved: true
  - name: search-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/search
        send_resolved: false
  - name: security-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/security
        send_resolved: true
        max_alerts: 10
  - name: security-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/security
        send_resolved: true
  - name: security-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/security
        send_resolved: false
  - name: storefront-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/storefront
        send_resolved: true
        max_alerts: 10
  - name: storefront-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/storefront
        send_resolved: true
  - name: storefront-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/storefront
        send_resolved: false
  - name: warehouse-chat
    webhook_configs:
      - url: https://chat.example.com/alerts/warehouse
        send_resolved: true
        max_alerts: 10
  - name: warehouse-pager
    webhook_configs:
      - url: https://pager.example.com/alerts/warehouse
        send_resolved: true
  - name: warehouse-tickets
    webhook_configs:
      - url: https://tickets.example.com/alerts/warehouse
        send_resolved: false
