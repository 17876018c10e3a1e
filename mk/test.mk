# Each tests/unit/test_NAME.c and tests/cli/test_NAME.c is one cmocka program.
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c tests/cli/test_*.c))
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))

$(BUILD)/obj/tests/%.o: DC_CPPFLAGS += -Itests
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SUPPORT_OBJECTS) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(DC_LIBS) -lcmocka $(LDLIBS)

.PHONY: test
test: all $(TESTS)
	@set -e; for test in $(TESTS); do $$test; done
