# Every region takes writes. Each in turn is cut off and carries on, and the conflicts are
# resolved when it returns. The report counts the writes that lost, and finds each in the feed.
regions: {west: 1, east: 1, europe: 1}
consistency: Session
wan: 80ms
workload: multi-write
duration: 24s
faults:
  - {at: 3s, for: 6s, nemesis: partition-region, target: europe}
  - {at: 14s, for: 6s, nemesis: partition-region, target: west}
