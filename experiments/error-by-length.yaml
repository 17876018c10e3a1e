# How long must a run be for multiplexing error to average out? A round lasts about 10 ms.
events:
  - instructions|minor-faults
  - page-faults
privilege: user
mux: [emulated, shuffled]
counters: 2/8
runs: 12
parameters:
  rounds: [1, 3, 10, 30]
workloads:
  phased-load: phased-load 5 {rounds}
