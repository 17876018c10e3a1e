# Do shorter turns give smaller errors? Linux's own turns last 1 to 10 ms, usually 4.
events:
  - instructions|minor-faults
  - page-faults
privilege: user
mux: [emulated, shuffled]
counters: 2/8
slice: "{turn}"
runs: 15
parameters:
  turn: [400us, 1ms, 2ms, 4ms, 8ms]
workloads:
  - phased-load 25 3
