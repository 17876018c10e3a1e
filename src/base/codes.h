/*
 * Every kind of finding. The codes are an interface, listed in docs/report.md. An urgent one is
 * also printed on stderr, since the report may go to a file that nobody reads.
 */
#pragma once

// clang-format off
#define DC_CODES(X) \
    /* Planning */ \
    X(COUNTER_SHARED, "counter-shared", DC_WARNING, 0) \
    X(COUNTERS_BUSY, "counters-busy", DC_WARNING, 0) \
    X(ENCODING_DIFFERS, "encoding-differs", DC_INFO, 0) \
    X(ENCODING_UNCHECKED, "encoding-unchecked", DC_INFO, 0) \
    X(COUNTS_ITSELF, "counts-itself", DC_WARNING, DC_URGENT) \
    X(DEAD_COUNTER, "dead-counter", DC_WARNING, 0) \
    X(FALLBACK_EVENT, "fallback-event", DC_INFO, 0) \
    X(INEXACT_WINDOW, "inexact-window", DC_INFO, 0) \
    X(MARKERS_COUNTED, "markers-counted", DC_INFO, 0) \
    X(INLINED_CALLS, "inlined-calls", DC_INFO, 0) \
    X(NOT_MULTIPLEXED, "not-multiplexed", DC_INFO, 0) \
    X(OPTION_UNUSED, "option-unused", DC_INFO, 0) \
    X(PINNED_CPU, "pinned-cpu", DC_INFO, 0) \
    X(SET_UID, "set-uid", DC_WARNING, DC_URGENT) \
    X(SLICE_ROUNDED, "slice-rounded", DC_INFO, 0) \
    X(SYSTEM_WIDE, "system-wide", DC_INFO, 0) \
    X(THREADS_TRACED, "threads-traced", DC_INFO, 0) \
    X(TWIN_TAKES_COUNTER, "twin-takes-counter", DC_INFO, 0) \
    X(USER_ONLY, "user-only", DC_INFO, 0) \
    X(WINDOWS, "windows", DC_INFO, 0) \
    /* Runs */ \
    X(CHILDREN_KILLED, "children-killed", DC_INVALID, DC_URGENT) \
    X(CONTROL_IGNORED, "control-ignored", DC_INVALID, DC_URGENT) \
    X(COUNTERS_LOST, "counters-lost", DC_INVALID, DC_URGENT) \
    X(ENVIRONMENT_DIFFERS, "environment-differs", DC_WARNING, DC_URGENT) \
    X(EXECS_UNWATCHED, "execs-unwatched", DC_WARNING, 0) \
    X(INCOMPLETE, "incomplete", DC_WARNING, 0) \
    X(INPUT_VARIES, "input-varies", DC_WARNING, DC_URGENT) \
    X(NEVER_ENABLED, "never-enabled", DC_WARNING, DC_URGENT) \
    X(PART_LOST, "part-lost", DC_INVALID, DC_URGENT) \
    X(PREPARE_CHILDREN_KILLED, "prepare-children-killed", DC_WARNING, DC_URGENT) \
    X(UNBALANCED, "unbalanced", DC_INVALID, DC_URGENT) \
    X(THREADS_MISSED, "threads-missed", DC_WARNING, DC_URGENT) \
    X(WINDOW_SKEWED, "window-skewed", DC_WARNING, 0) \
    X(WORKLOAD_FAILED, "workload-failed", DC_WARNING, DC_URGENT) \
    /* Files */ \
    X(CORE_TYPES, "core-types", DC_WARNING, 0) \
    X(CUT_SHORT, "cut-short", DC_WARNING, DC_URGENT) \
    X(IMPLAUSIBLE, "implausible", DC_INVALID, DC_URGENT) \
    X(INPUT_ASSUMED, "input-assumed", DC_INFO, 0) \
    X(INPUT_DOUBTFUL, "input-doubtful", DC_WARNING, DC_URGENT) \
    X(INPUT_LEFT_OUT, "input-left-out", DC_WARNING, DC_URGENT) \
    X(PERF_SUMMARY, "perf-summary", DC_WARNING, 0) \
    X(SAVED_NOTE, "saved-note", DC_INFO, 0) \
    X(UNITS_CONVERTED, "units-converted", DC_INFO, 0) \
    /* Rows */ \
    X(ALWAYS_ZERO, "always-zero", DC_INFO, 0) \
    X(BETTER_MODE, "better-mode", DC_INFO, 0) \
    X(BREAKPOINT_BIAS, "breakpoint-bias", DC_WARNING, 0) \
    X(COUNTER_TAKEN, "counter-taken", DC_WARNING, 0) \
    X(DISTURBANCE_UNKNOWN, "disturbance-unknown", DC_WARNING, 0) \
    X(DISTURBED, "disturbed", DC_WARNING, 0) \
    X(ERROR_UNDETECTABLE, "error-undetectable", DC_INFO, 0) \
    X(IN_STEP, "in-step", DC_WARNING, 0) \
    X(INTERVAL_WITHHELD, "interval-withheld", DC_INFO, 0) \
    X(MARKER_COST, "marker-cost", DC_WARNING, 0) \
    X(NO_REGIONS, "no-regions", DC_WARNING, DC_URGENT) \
    X(NEVER_CALLED, "never-called", DC_WARNING, DC_URGENT) \
    X(NO_TRUTH, "no-truth", DC_WARNING, 0) \
    X(LATE_SWITCHES, "late-switches", DC_WARNING, 0) \
    X(NO_TURN, "no-turn", DC_WARNING, 0) \
    X(NOT_COUNTED, "not-counted", DC_WARNING, 0) \
    X(ODD_RUNS, "odd-runs", DC_INFO, 0) \
    X(ORDER_BIAS, "order-bias", DC_WARNING, 0) \
    X(PRIVILEGE_IGNORED, "privilege-ignored", DC_INFO, 0) \
    X(PROBES_COUNTED, "probes-counted", DC_WARNING, 0) \
    X(RANDOM_ADDRESSES, "random-addresses", DC_INFO, 0) \
    X(REFERENCE_COUNTER, "reference-counter", DC_INFO, 0) \
    X(SEPARATE_TRUTH, "separate-truth", DC_INFO, 0) \
    X(SWITCHING_COUNTED, "switching-counted", DC_WARNING, 0) \
    /* Formulas */ \
    X(DIVIDED_BY_ZERO, "divided-by-zero", DC_WARNING, 0) \
    X(FORMULA_ASSUMED, "formula-assumed", DC_WARNING, 0) \
    X(LARGEST_CHANGED, "largest-changed", DC_WARNING, 0) \
    X(METRIC_LEFT_OUT, "metric-left-out", DC_WARNING, 0) \
    X(NEGATIVE_ESTIMATE, "negative-estimate", DC_WARNING, 0) \
    X(RUNS_COMBINED, "runs-combined", DC_WARNING, 0) \
    X(SCALE_UNKNOWN, "scale-unknown", DC_INFO, 0) \
    X(SPREAD_CHANGED, "spread-changed", DC_INFO, 0) \
    X(UNITS_DIFFER, "units-differ", DC_WARNING, 0) \
    /* Comparisons and gates */ \
    X(DRIFT, "drift", DC_WARNING, 0) \
    X(ESTIMATE, "estimate", DC_WARNING, 0) \
    X(EXECUTABLE_DIFFERS, "executable-differs", DC_INFO, 0) \
    X(GATE_SCOPE, "gate-scope", DC_INFO, 0) \
    X(GATE_SKIPPED, "gate-skipped", DC_INFO, 0) \
    X(MACHINE_DIFFERS, "machine-differs", DC_WARNING, 0) \
    X(MACHINE_UNKNOWN, "machine-unknown", DC_INFO, 0) \
    X(MANY_TESTS, "many-tests", DC_INFO, 0) \
    X(METHOD_DIFFERS, "method-differs", DC_WARNING, 0) \
    X(NO_INTERVAL, "no-interval", DC_INFO, 0) \
    X(NOT_PAIRED, "not-paired", DC_WARNING, 0) \
    X(VALUES_MISSING, "values-missing", DC_WARNING, 0) \
    X(WORKLOAD_RENAMED, "workload-renamed", DC_INFO, 0) \
    /* sample */ \
    X(DATA_MISSING, "data-missing", DC_INFO, 0) \
    X(LATENCY_SCOPE, "latency-scope", DC_INFO, 0) \
    X(LOSS_UNREPORTED, "loss-unreported", DC_WARNING, 0) \
    X(NO_REFERENCE, "no-reference", DC_WARNING, 0) \
    X(NO_SYMBOLS, "no-symbols", DC_INFO, 0) \
    X(PERIOD_ROUNDED, "period-rounded", DC_INFO, 0) \
    X(PROFILE_MOVED, "profile-moved", DC_WARNING, 0) \
    X(PROFILE_UNMOVED, "profile-unmoved", DC_INFO, 0) \
    X(SAMPLED_REFERENCE, "sampled-reference", DC_INFO, 0) \
    X(SAMPLES_LOST, "samples-lost", DC_WARNING, 0) \
    X(SCALING_ERROR, "scaling-error", DC_WARNING, 0) \
    X(SIDEBAND_LOST, "sideband-lost", DC_WARNING, 0) \
    X(SKID, "skid", DC_WARNING, 0) \
    X(THROTTLED, "throttled", DC_WARNING, 0) \
    X(TOO_SHORT, "too-short", DC_INFO, 0) \
    X(UNSAMPLED, "unsampled", DC_WARNING, 0) \
    /* explain and doctor */ \
    X(CONCLUSION, "conclusion", DC_INFO, 0) \
    X(CONTROL_FAILED, "control-failed", DC_INFO, 0) \
    X(CONTROL_UNAVAILABLE, "control-unavailable", DC_INFO, 0) \
    X(KNOWN_COUNT, "known-count", DC_WARNING, 0) \
    X(NO_COVARIATE, "no-covariate", DC_INFO, 0) \
    X(UNAVAILABLE, "unavailable", DC_INFO, 0) \
    /* The report itself */ \
    X(DISPLAY, "display", DC_INFO, 0) \
    X(HINT, "hint", DC_INFO, 0)
// clang-format on
