# How much does each socket count while a program runs, and how well does that repeat?
# Everything on the machine is counted, which needs root, CAP_PERFMON or perf_event_paranoid <= 0.
events:
  - instructions|context-switches
  - page-faults
all-cpus: true
per-socket: true
privilege: all
mux: off
runs: 20
workloads:
  - touch-pages 10000
