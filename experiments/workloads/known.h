/*
 * What the workloads do in user mode, the same on x86-64 and arm64. Assembly includes this too.
 * The exit system call counts as an instruction and not as a branch; some CPUs call it both.
 */
#pragma once

/* known-loop: each round has 4 loads, 3 stores, a jump, a decrement and a conditional branch. */
#define KNOWN_LOOP_ROUNDS 100000
#define KNOWN_LOOP_INSTRUCTIONS 1000006
#define KNOWN_LOOP_BRANCHES 200000
#define KNOWN_LOOP_CONDITIONAL_BRANCHES 100000
#define KNOWN_LOOP_LOADS 400000
#define KNOWN_LOOP_STORES 300000

/*
 * known-short: fewer rounds, and three more instructions. On x86-64 one of them is a REP STOSB,
 * counted once, as hardware does. CPUs differ in how many stores that is: here, one more.
 */
#define KNOWN_SHORT_ROUNDS 3000
#define KNOWN_SHORT_REPEATS 1000
#define KNOWN_SHORT_INSTRUCTIONS 30009
#define KNOWN_SHORT_BRANCHES 6000
#define KNOWN_SHORT_CONDITIONAL_BRANCHES 3000
#define KNOWN_SHORT_LOADS 12000
#ifdef __x86_64__
#define KNOWN_SHORT_STORES 9001
#else
#define KNOWN_SHORT_STORES 9000
#endif

/* known-tiny: known-loop with fewer rounds. */
#define KNOWN_TINY_ROUNDS 100
#define KNOWN_TINY_INSTRUCTIONS 1006
#define KNOWN_TINY_BRANCHES 200
#define KNOWN_TINY_CONDITIONAL_BRANCHES 100
#define KNOWN_TINY_LOADS 400
#define KNOWN_TINY_STORES 300

/* known-locked, on x86-64 only: each round has a LOCK ADD, a decrement and a conditional branch. */
#define KNOWN_LOCKED_ADDS 10000
#define KNOWN_LOCKED_INSTRUCTIONS 30004
#define KNOWN_LOCKED_CONDITIONAL_BRANCHES 10000

/* store-loop: variable i is the 8 bytes at this address + 8i. */
#define STORE_LOOP_ADDRESS 0x10000000
#define STORE_LOOP_VARIABLES 8

#define FORK_TREE_TASKS 8
