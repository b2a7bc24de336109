# Three regions of three nodes, with a gateway for each region and one for the account endpoint.
# deploy/compose-up builds the distribution and starts this. docs/deployment.md lists the variables.
name: orrery

x-environment: &environment
  ORRERY_KEY: ${ORRERY_KEY:-}
  # Thirteen JVMs on one machine would spend more on optimising and collecting than they gain.
  ORRERY_JAVA_OPTS: ${ORRERY_JAVA_OPTS--XX:TieredStopAtLevel=1 -XX:+UseSerialGC}
  ORRERY_ACCOUNT_CONSISTENCY: ${ORRERY_CONSISTENCY:-}
  ORRERY_ACCOUNT_FAILOVER: ${ORRERY_FAILOVER:-}
  ORRERY_SIMULATION_WAN: ${ORRERY_WAN:-40ms}
  ORRERY_CLIENTS_CERTIFICATE: ${ORRERY_OWN_CERTIFICATE:+/run/orrery/certificate.pem}
  ORRERY_CLIENTS_PRIVATE_KEY: ${ORRERY_OWN_CERTIFICATE:+/run/orrery/private-key.pem}
  ORRERY_ENDPOINTS_ACCOUNT_PUBLISHED_PORT: ${ORRERY_PORT:-8081}
  ORRERY_ENDPOINTS_WEST_PUBLISHED_PORT: ${ORRERY_WEST_PORT:-8082}
  ORRERY_ENDPOINTS_EAST_PUBLISHED_PORT: ${ORRERY_EAST_PORT:-8083}
  ORRERY_ENDPOINTS_EUROPE_PUBLISHED_PORT: ${ORRERY_EUROPE_PORT:-8084}

# A data node's own client port is not published; its health check uses it.
x-region-environment: &region
  <<: *environment
  ORRERY_CLIENTS_REGION_PORT: 8081

x-node: &node
  image: orrery:local
  pull_policy: never
  command: [node, --config, /etc/orrery/node.yaml]
  depends_on:
    setup: {condition: service_completed_successfully}
  mem_limit: ${ORRERY_NODE_MEMORY:-480m}
  restart: on-failure:5
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-gateway: &gateway
  <<: *node
  mem_limit: ${ORRERY_GATEWAY_MEMORY:-320m}
  volumes: ["secrets:/run/orrery:ro"]

services:
  setup:
    image: orrery:local
    build:
      context: .
      args:
        BASE_IMAGE: ${ORRERY_BASE_IMAGE:-eclipse-temurin:25-jre}
    entrypoint: [bash, /etc/orrery/setup.sh]
    user: root
    network_mode: none
    healthcheck: {disable: true}
    environment:
      ORRERY_KEY: ${ORRERY_KEY:-}
      ORRERY_TLS_DIR: ${ORRERY_TLS_DIR:-deploy/secrets}
      ORRERY_OWN_CERTIFICATE: ${ORRERY_OWN_CERTIFICATE:-}
      ORRERY_HOST_NAMES: account-gateway,west-gateway,east-gateway,europe-gateway,host.docker.internal,${ORRERY_HOST_NAMES:-}
      ORRERY_PORT: ${ORRERY_PORT:-8081}
      ORRERY_WEST_PORT: ${ORRERY_WEST_PORT:-8082}
      ORRERY_EAST_PORT: ${ORRERY_EAST_PORT:-8083}
      ORRERY_EUROPE_PORT: ${ORRERY_EUROPE_PORT:-8084}
    volumes:
      - secrets:/run/orrery
      - type: bind
        source: ${ORRERY_TLS_DIR:-./secrets}
        target: /run/host
        bind: {create_host_path: true}

  account-gateway:
    <<: *gateway
    environment:
      <<: *environment
      ORRERY_NAME: account-gateway
      ORRERY_ROLE: gateway
      ORRERY_PEERS_ADDRESS: account-gateway:7400
      ORRERY_CLIENTS_ACCOUNT_PORT: 8081
    ports: ["${ORRERY_BIND:-127.0.0.1}:${ORRERY_PORT:-8081}:8081"]

  west-gateway:
    <<: *gateway
    environment:
      <<: *region
      ORRERY_NAME: west-gateway
      ORRERY_ROLE: gateway
      ORRERY_REGION: west
      ORRERY_PEERS_ADDRESS: west-gateway:7400
    ports: ["${ORRERY_BIND:-127.0.0.1}:${ORRERY_WEST_PORT:-8082}:8081"]
  west-1:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: west-1}
    volumes: ["west-1:/var/lib/orrery", "secrets:/run/orrery:ro"]
  west-2:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: west-2}
    volumes: ["west-2:/var/lib/orrery", "secrets:/run/orrery:ro"]
  west-3:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: west-3}
    volumes: ["west-3:/var/lib/orrery", "secrets:/run/orrery:ro"]

  east-gateway:
    <<: *gateway
    environment:
      <<: *region
      ORRERY_NAME: east-gateway
      ORRERY_ROLE: gateway
      ORRERY_REGION: east
      ORRERY_PEERS_ADDRESS: east-gateway:7400
    ports: ["${ORRERY_BIND:-127.0.0.1}:${ORRERY_EAST_PORT:-8083}:8081"]
  east-1:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: east-1}
    volumes: ["east-1:/var/lib/orrery", "secrets:/run/orrery:ro"]
  east-2:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: east-2}
    volumes: ["east-2:/var/lib/orrery", "secrets:/run/orrery:ro"]
  east-3:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: east-3}
    volumes: ["east-3:/var/lib/orrery", "secrets:/run/orrery:ro"]

  europe-gateway:
    <<: *gateway
    environment:
      <<: *region
      ORRERY_NAME: europe-gateway
      ORRERY_ROLE: gateway
      ORRERY_REGION: europe
      ORRERY_PEERS_ADDRESS: europe-gateway:7400
    ports: ["${ORRERY_BIND:-127.0.0.1}:${ORRERY_EUROPE_PORT:-8084}:8081"]
  europe-1:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: europe-1}
    volumes: ["europe-1:/var/lib/orrery", "secrets:/run/orrery:ro"]
  europe-2:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: europe-2}
    volumes: ["europe-2:/var/lib/orrery", "secrets:/run/orrery:ro"]
  europe-3:
    <<: *node
    environment: {<<: *region, ORRERY_NAME: europe-3}
    volumes: ["europe-3:/var/lib/orrery", "secrets:/run/orrery:ro"]

  # COMPOSE_PROFILES=monitoring deploy/compose-up
  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes: ["./monitoring:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:${ORRERY_PROMETHEUS_PORT:-9090}:9090"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    # Anyone on this machine may look, and there is no account to guess the password of.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/orrery.json
    volumes: ["./monitoring/grafana:/etc/grafana/provisioning:ro"]
    ports: ["127.0.0.1:${ORRERY_GRAFANA_PORT:-3000}:3000"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  prometheus:
  secrets:
  west-1:
  west-2:
  west-3:
  east-1:
  east-2:
  east-3:
  europe-1:
  europe-2:
  europe-3:
