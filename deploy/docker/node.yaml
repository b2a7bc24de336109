# Every service of compose.yaml reads this file, and sets the rest in its environment.
data: /var/lib/orrery
secrets: /run/orrery

seeds:
  west:
    west-1: west-1:7400
    west-2: west-2:7400
    west-3: west-3:7400
  east:
    east-1: east-1:7400
    east-2: east-2:7400
    east-3: east-3:7400
  europe:
    europe-1: europe-1:7400
    europe-2: europe-2:7400
    europe-3: europe-3:7400

# A container's address may change, so none is named.
peers:
  bind: 0.0.0.0
clients:
  bind: 0.0.0.0

# Not published: only the cluster's own network reaches it.
monitoring:
  bind: 0.0.0.0
  port: 9400

endpoints:
  account: {host: account-gateway, port: 8081}
  west: {host: west-gateway, port: 8081}
  east: {host: east-gateway, port: 8081}
  europe: {host: europe-gateway, port: 8081}

simulation:
  faults: true
