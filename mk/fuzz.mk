# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer, ASan and UBSan.
# FUZZERS=import picks one. Inputs that reach new code, and any that fail, stay in build/fuzz/.
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined \
               -fno-sanitize-recover=all

.PHONY: fuzz fuzz-each
# The result reader starts from a file that this build wrote.
fuzz: all
	@$(DEPS) build test fuzz
	@mkdir -p $(BUILD)/fuzz/corpus/results
	@$(BUILD)/detcount run -e 'faults,{cs,cpu-clock}' --privilege user --mux off,shuffled -r 1 -I 1 \
	    -L n=1 --derive 'd = cs - faults' --force --save $(BUILD)/fuzz/corpus/results/start \
	    -o /dev/null -- ls -{n}
	@+$(MAKE) --no-print-directory -s fuzz-each BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' \
	    CFLAGS='$(FUZZ_CFLAGS)'

fuzz-each: $(FUZZERS:%=fuzz-run-%)

LONGEST_INPUT := 8192
fuzz-run-events: LONGEST_INPUT := 128
fuzz-run-%: $(BUILD)/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=$(LONGEST_INPUT) -timeout=20 -verbosity=0 \
	    -print_funcs=0 -print_final_stats=1 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* \
	    $(wildcard tests/fixtures/$*)
	@echo "fuzz: $* passed"

# Tracing the edit distances behind "did you mean" would take most of the time.
ifeq ($(MAKECMDGOALS),fuzz-each)
$(BUILD)/obj/src/base/text.o: override CFLAGS += -fno-sanitize=fuzzer-no-link
endif

.PRECIOUS: $(BUILD)/fuzz_% $(BUILD)/obj/%.o
$(BUILD)/fuzz_events: $(BUILD)/obj/tests/support/machines.o $(BUILD)/obj/tests/support/support.o
$(BUILD)/fuzz_events: DC_LIBS += -Wl,--wrap=pfm_get_event_next
$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(LIBRARY)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBRARY) $(DC_LIBS) \
	    -lcmocka $(LDLIBS)
