# Each node of the write region fails in turn, the last while another region is far away.
regions: {west: 3, east: 1, europe: 1}
consistency: BoundedStaleness
maxStalenessOps: 20
maxStalenessSeconds: 2
workload: staleness
duration: 45s
faults:
  - {at: 3s, for: 3s, nemesis: kill, target: west-1}
  - {at: 18s, for: 4s, nemesis: pause, target: west-2}
  - {at: 26s, for: 12s, nemesis: delay, target: europe}
  - {at: 30s, for: 3s, nemesis: wipe, target: west-3}
