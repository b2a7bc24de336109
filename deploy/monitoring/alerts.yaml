groups:
  - name: orrery
    rules:
      - alert: OrreryNodeDown
        expr: up{job="orrery"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: OrreryNodeNotReady
        expr: orrery_node_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} runs, but does not serve."

      - alert: OrreryControlPlaneUnreachable
        expr: orrery_node_leased == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} hears nothing from the control plane."

      - alert: OrreryPartitionWithoutLeader
        expr: orrery_replicas_leaderless > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} has replicas that know no leader."

      - alert: OrreryReplicaLost
        expr: orrery_replicas_lost > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has damaged replicas that have not been rebuilt."

      - alert: OrreryFrequentElections
        expr: sum by (region) (increase(orrery_elections_total[15m])) > 5 + 2 * sum by (region) (orrery_replicas_leading)
        labels: {severity: warning}
        annotations:
          summary: "Leaders keep changing in {{ $labels.region }}. Look for a slow disk or a starved node."

      - alert: OrreryRegionLagging
        expr: max by (of_region) (orrery_region_lag_seconds) > 30
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.of_region }} is over 30 s behind, which a failover to it would lose."

      - alert: OrreryRegionNotMember
        expr: max by (of_region) (orrery_region_member) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.of_region }} is not a member, and will not be promoted."

      - alert: OrreryEpochChanged
        expr: max(changes(orrery_epoch[10m])) > 0
        labels: {severity: info}
        annotations:
          summary: "There was a failover or a change of regions. See the conflicts feed."

      - alert: OrreryDiskLow
        expr: orrery_disk_free_bytes / orrery_disk_size_bytes < 0.15
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has under 15% of its disk left."

      - alert: OrreryDiskFull
        expr: orrery_disk_full == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} refuses writes for lack of space."

      - alert: OrreryErrors
        expr: sum(rate(orrery_requests_total{status=~"408|5.."}[5m])) / sum(rate(orrery_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of requests time out or fail."

      - alert: OrreryThrottling
        expr: sum(rate(orrery_throttles_total[5m])) / sum(rate(orrery_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of requests are throttled. See orrery status and orrery top."

      - alert: OrrerySlowItems
        expr: histogram_quantile(0.99, sum by (le) (rate(orrery_request_duration_seconds_bucket{operation=~".*_item"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of operations on single items take more than a second."

      - alert: OrreryOpenFiles
        expr: process_files_open_files{job="orrery"} / process_files_max_files > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its limit of open files."
