# Does a {group} keep a ratio right under multiplexing? Each set has one event twice, so the true
# ratio is 1. Apart, the two are counted at different times; in a group, at the same time.
set:
  apart: [page-faults, task-clock, minor-faults, cpu-clock]
  grouped: ["{page-faults,minor-faults}", "{task-clock,cpu-clock}"]
derive:
  ratio: minor-faults / page-faults
privilege: user
mux: [off, emulated]
counters: 2
runs: 20
workloads:
  - phased-load 5 10
