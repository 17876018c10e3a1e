# Which events give the same count in every run, and does it depend on the program?
# A|B counts A, or B on a machine where A does not count.
events:
  - instructions|minor-faults
  - cycles|task-clock
  - page-faults
privilege: user
mux: off
runs: 30
workloads:
  known-loop: known-loop
  fork-tree: fork-tree 100
  sort: sort /etc/passwd
  # Address randomisation moves a real program's pages, and so its counts.
  sort, stabilized:
    command: sort /etc/passwd
    stabilize: no-aslr,fixed-env
