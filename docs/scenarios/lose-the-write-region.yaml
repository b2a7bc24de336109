# Under Strong, the write region goes dark. Another takes over by itself and no write is lost.
regions: {west: 1, east: 1, europe: 1}
consistency: Strong
wan: 50ms
workload: register
duration: 25s
faults:
  - {at: 4s, for: 8s, nemesis: outage, target: west}
  - {at: 20s, nemesis: failover, target: west}
