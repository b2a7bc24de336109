apiVersion: 1
providers:
  - name: orrery
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}
