# `make bench` runs the benchmarks in scripts/bench/, one after another; leave the machine idle.
# BENCHES=speed picks one. TRACES='FILE...' also replays those interval traces.
BENCHES ?= speed growth multiplexing import reference dbi regions explain sampling attaching \
           comparing metrics guest $(if $(TRACES),traces)
BENCH_ARGUMENTS = --detcount $(BUILD)/detcount
BENCH_ARGUMENTS_import = $(BUILD)/detcount
BENCH_ARGUMENTS_traces = $(BENCH_ARGUMENTS) $(TRACES)
BENCH_ARGUMENTS_metrics = $(BENCH_ARGUMENTS_traces)
BENCH_ARGUMENTS_guest =
bench_arguments = $(if $(filter undefined,$(origin BENCH_ARGUMENTS_$(1))),$(BENCH_ARGUMENTS), \
                    $(BENCH_ARGUMENTS_$(1)))

.PHONY: bench
bench:
	@$(DEPS) build bench $(filter guest,$(BENCHES))
	@+$(SUBMAKE) -s all
	@status=0; $(foreach name,$(BENCHES),printf '\n## %s\n\n' $(name); \
	    scripts/bench/$(name).py $(call bench_arguments,$(name)) || status=1;) exit $$status
