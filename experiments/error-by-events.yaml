# How does multiplexing error grow with the number of events that share two counters?
# Slots that no event fills stand idle, so two events show what each of many would get.
events:
  - instructions|minor-faults
  - page-faults
privilege: user
mux: [emulated, shuffled]
counters: 2/{events}
runs: 15
parameters:
  events: [3, 4, 8, 16]
workloads:
  - phased-load 5 10
