# Are the retired instructions, stores and loads of gcc with no input the same every run?
# A|B counts A, or B on a machine where A does not count: so stepping is the last resort.
events:
  - instructions|step::instructions
  - mem_inst_retired:all_stores|mem_uops_retired:all_stores|inst_retired:stores|step::stores
  - mem_inst_retired:all_loads|mem_uops_retired:all_loads|inst_retired:loads|step::loads
privilege: user
mux: off
# A stepped run takes many seconds. Where hardware counts all three, add --runs 100.
runs: 3
# With no input, gcc says so and exits 1.
ignore-failure: true
workloads:
  gcc: gcc
  gcc, stabilized:
    command: gcc
    stabilize: no-aslr,fixed-env
