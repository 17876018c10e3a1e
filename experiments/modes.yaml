# What does each mode cost, and how wrong is it? Sixteen copies of one event share four counters,
# or under Linux's own rotation those of the PMU. The `off` runs are the measure of the slow-down.
events: [&e instructions|page-faults, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]
privilege: user
mux: [off, on, packed, emulated, emulated-packed, shuffled]
counters: 4
truth: twin
runs: 20
workloads:
  - phased-load 40 2
  - phased-load 10 10
