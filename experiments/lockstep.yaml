# How wrong can Linux's rotation be? Twelve copies of one event should all agree. With 4 ms turns
# they come round every 48 ms, in step with lockstep-load's phases, so each keeps seeing the same.
# `on` is the kernel's own multiplexer where twelve overfill the PMU, and detcount's otherwise.
events: [&e instructions|page-faults, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]
privilege: user
mux: [on, shuffled]
runs: 8
workloads:
  - steady-load 100
  - lockstep-load 24 4
