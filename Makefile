# `make` builds build/detcount and installs nothing. The other targets are in mk/.
VERSION := 1.0.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PREFIX ?= /usr/local
# For targets that call make again: all CPUs, unless the user has chosen.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

PACKAGES := gsl jansson yaml-0.1 smartcols libelf
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
            -Wno-format-nonliteral
HAVE_ZYDIS ?= $(shell $(CC) $(CPPFLAGS) -E -include Zydis/Zydis.h -x c /dev/null >/dev/null 2>&1 \
                && $(CC) -dumpmachine | grep -q x86_64 && echo 1)
ZYDIS := $(HAVE_ZYDIS)

DC_CPPFLAGS := -D_GNU_SOURCE -Isrc -Iexperiments -DDC_VERSION='"$(VERSION)"' $(if $(ZYDIS),-DDC_HAVE_ZYDIS) \
               $(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null)
DC_CFLAGS := -std=c11 $(WARNINGS)
DC_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null) -lpfm $(if $(ZYDIS),-lZydis) -lm

LIBRARY := $(BUILD)/libdetcount.a
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard src/*/*.c src/*/*/*.c))
HARNESS_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard harness/*.c harness/*/*.c))

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/detcount

$(BUILD)/detcount: $(HARNESS_OBJECTS) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(DC_LIBS) $(LDLIBS)

$(LIBRARY): $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/harness/%.o: DC_CPPFLAGS += -Iharness
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(DC_CPPFLAGS) $(CPPFLAGS) $(DC_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
