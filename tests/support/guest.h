/*
 * Tests on the emulated machine. A test's initial state is a list of shell commands that ends with
 * NULL. One boot runs the lists of all tests in a program, in order, in one folder. Each
 * command starts at the same phase of the timer tick, whatever ran before it.
 */
#pragma once

#include "support/support.h"

#define guest_test(name) cmocka_unit_test_prestate(name, (void *)name##_commands)

/* Call before running the tests. `options` are for scripts/guest; $top is the source tree. */
void guest_prepare(const struct CMUnitTest *tests, size_t count, const char *options);

/* What one of the test's commands did. Skips the test where no guest can be had. */
struct outcome guest_outcome(void **state, size_t command);
/* The same, but it must have exited 0. */
struct outcome guest_ok(void **state, size_t command);
/* The same, and its output must be JSON. */
json_t *guest_json(void **state, size_t command);
