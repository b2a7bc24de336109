# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a lagging region is named once it has lagged for a while
    interval: 1m
    input_series:
      - {series: 'orrery_region_lag_seconds{node="west-1", of_region="east"}', values: 0 0 45x5}
      - {series: 'orrery_region_lag_seconds{node="west-1", of_region="europe"}', values: 1x7}
    alert_rule_test:
      - {eval_time: 3m, alertname: OrreryRegionLagging}
      - eval_time: 5m
        alertname: OrreryRegionLagging
        exp_alerts:
          - exp_labels: {of_region: east, severity: warning}
            exp_annotations: {summary: "east is over 30 s behind, which a failover to it would lose."}

  - name: timeouts are errors, and missing items are not
    interval: 1m
    input_series:
      - {series: 'orrery_requests_total{status="404"}', values: 0+1000x30}
      - {series: 'orrery_requests_total{status="408"}', values: 0x15 0+100x14}
    alert_rule_test:
      - {eval_time: 15m, alertname: OrreryErrors}
      - eval_time: 25m
        alertname: OrreryErrors
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Over 1% of requests time out or fail."}

  - name: one restart is not frequent elections
    interval: 1m
    input_series:
      - {series: 'orrery_replicas_leading{region="west", node="west-1"}', values: 10x20}
      - {series: 'orrery_elections_total{region="west", node="west-1"}', values: 0 10x9 10+10x9}
    alert_rule_test:
      - {eval_time: 10m, alertname: OrreryFrequentElections}
      - eval_time: 20m
        alertname: OrreryFrequentElections
        exp_alerts:
          - exp_labels: {region: west, severity: warning}
            exp_annotations: {summary: "Leaders keep changing in west. Look for a slow disk or a starved node."}
