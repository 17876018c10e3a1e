# What does counting the kernel as well do to a count, and to its determinism?
# Without permission to count the kernel, only the `user` rows get numbers.
events:
  - instructions|task-clock
  - page-faults
  - context-switches
privilege: [user, kernel, all]
mux: off
runs: 30
workloads:
  - known-loop # hardly enters the kernel
  - touch-pages 1000 # spends most of its time there
