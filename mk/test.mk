# Each tests/KIND/test_NAME.c is one cmocka program. `make test KINDS=unit` runs one kind.
KINDS := unit cli guest
ALL_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
TESTS := $(foreach kind,$(KINDS),$(filter $(BUILD)/tests/$(kind)/%,$(ALL_TESTS)))
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))

$(BUILD)/obj/tests/%.o: DC_CPPFLAGS += -Itests
$(ALL_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBRARY) $(DC_LIBS) -lcmocka $(LDLIBS)

# Its table of back ends takes the place of the library's.
$(BUILD)/tests/unit/test_runner: $(BUILD)/obj/tests/backend/scripted.o

.PHONY: test test-programs test-slurm demo
test-programs: all $(TESTS)

# make runs again after installing, because flags are worked out as it starts.
test:
	@$(DEPS) build test
	@$(DEPS) extras $(filter guest package,$(KINDS)) || echo "Tests that need those will skip."
	@+$(SUBMAKE) -s test-programs
	@scripts/test $(TEST_FLAGS) $(TESTS)

demo:
	@$(DEPS) build
	@+$(SUBMAKE) -s all
	@PATH="$(abspath $(BUILD)):$$PATH" scripts/demo

test-slurm:
	@+$(SUBMAKE) test KINDS=slurm
