# The user's CFLAGS stay out: instrumentation or another optimisation level would change the counts.
WORKLOAD_SOURCES := $(filter-out $(if $(filter x86_64%,$(MACHINE)),,%/known-locked.S), \
                      $(wildcard experiments/workloads/*.c experiments/workloads/*.S))
WORKLOADS := $(addprefix $(BUILD)/workloads/,$(basename $(notdir $(WORKLOAD_SOURCES))))
WORKLOAD_SHARED := experiments/workloads/known.h $(wildcard experiments/workloads/bare/*)
WORKLOAD_CFLAGS := -std=c11 $(WARNINGS) -O2 -g -ffreestanding -fno-pie -fno-stack-protector \
                   -fno-asynchronous-unwind-tables
# Code and constants share one page, so that one fault maps them whatever fault-around does.
WORKLOAD_LDFLAGS := -static -nostdlib -Wl,-z,noexecstack,-z,noseparate-code

$(BUILD)/workloads/%: experiments/workloads/%.c $(WORKLOAD_SHARED) | $(CONFIGURED)
	@mkdir -p $(@D)
	$(CC) $(WORKLOAD_CFLAGS) $(WORKLOAD_LDFLAGS) -o $@ $(filter %.c %.S,$^)

$(BUILD)/workloads/%: experiments/workloads/%.S $(WORKLOAD_SHARED) | $(CONFIGURED)
	@mkdir -p $(@D)
	$(CC) $(WORKLOAD_LDFLAGS) -o $@ $<

# harness/io/assets.c looks beside the program, wherever the build folder is.
$(BUILD)/experiments $(BUILD)/scripts:
	@mkdir -p $(@D)
	ln -sfnr $(@F) $@

.PHONY: workloads
workloads: $(WORKLOADS)
all $(BUILD)/detcount: | $(WORKLOADS) $(BUILD)/experiments $(BUILD)/scripts
