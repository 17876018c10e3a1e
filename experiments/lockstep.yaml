# How wrong can Linux's rotation be? Twelve copies of one event should all agree. With 4 ms turns
# they come round every 48 ms, in step with lockstep-load's phases, so each keeps seeing the same.
# `on` is the kernel's own multiplexer where twelve overfill the PMU, and detcount's otherwise.
# lockstep-load runs by the clock, so time that switching takes from it is work not done. The twin
# and the `off` runs tell that disturbance from the error of scaling.
events: [&e instructions|page-faults, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]
privilege: user
mux: [off, on, shuffled]
truth: twin
runs: 8
workloads:
  - steady-load 100
  - lockstep-load 24 4
