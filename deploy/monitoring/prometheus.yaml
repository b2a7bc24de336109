# Scrapes every service of compose.yaml.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: orrery
    static_configs:
      - targets:
          - account-gateway:9400
          - west-gateway:9400
          - west-1:9400
          - west-2:9400
          - west-3:9400
          - east-gateway:9400
          - east-1:9400
          - east-2:9400
          - east-3:9400
          - europe-gateway:9400
          - europe-1:9400
          - europe-2:9400
          - europe-3:9400
