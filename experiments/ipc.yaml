# How wrong is IPC when its two events are among twelve on six counters?
# The raw events only take up counters, and are those of AMD's processors.
events: [instructions, branches, branch-misses, cache-references, cache-misses, L1-dcache-loads,
         cycles, L1-dcache-load-misses, rc1, rc4, rc8, rd1]
metrics: ipc
privilege: user
mux: [off, on, packed, shuffled]
runs: 10
workloads:
  - phased-load 5 4
