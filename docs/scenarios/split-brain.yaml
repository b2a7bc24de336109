# Under Session, west keeps taking writes while it is cut off and east is promoted over it.
# The report counts the writes that end in the conflicts feed.
regions: {west: 1, east: 1, europe: 1}
consistency: Session
wan: 50ms
workload: set
duration: 20s
faults:
  - {at: 4s, for: 10s, nemesis: partition-region, target: west}
  - {at: 8s, nemesis: forced-failover, target: east}
