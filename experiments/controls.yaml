# Which control of --stabilize makes a count repeat?
# fifo is left out, since it needs privilege. `detcount explain` also tries controls in combination.
events: [instructions|minor-faults]
privilege: user
mux: off
runs: 30
stabilize: "{controls}"
parameters:
  controls: [none, no-aslr, fixed-env, pin, no-thp, hash-seeds, all]
workloads:
  sort: sort /dev/null
  shell: sh -c 'ls / >/dev/null; true'
