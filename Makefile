# `make` builds build/detcount and installs nothing. The other targets are in mk/.
VERSION := 2.0.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PREFIX ?= /usr/local

MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
PACKAGES := gsl jansson yaml-0.1 libelf libxxhash
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
            -Wno-format-nonliteral
HAVE_ZYDIS ?= $(if $(filter x86_64%,$(MACHINE)),$(shell \
                $(CC) $(CPPFLAGS) -E -include Zydis/Zydis.h -x c /dev/null >/dev/null 2>&1 && echo 1))
ZYDIS := $(HAVE_ZYDIS)

DC_INCLUDES := $(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null)
DC_CPPFLAGS := -D_GNU_SOURCE -Isrc -Iexperiments -DDC_VERSION='"$(VERSION)"' \
               $(if $(ZYDIS),-DDC_HAVE_ZYDIS) $(DC_INCLUDES)
DC_CFLAGS := -std=c11 $(WARNINGS)
DC_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null) -lpfm -liberty \
           $(if $(ZYDIS),-lZydis) -lm

LIBRARY := $(BUILD)/libdetcount.a
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,\
                     $(filter-out src/region/%,$(wildcard src/*/*.c src/*/*/*.c)))
HARNESS_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard harness/*.c harness/*/*.c))

DEPS = CC='$(CC)' CPPFLAGS='$(DC_INCLUDES) $(CPPFLAGS)' scripts/deps
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
# Its name changes with what every object depends on.
CONFIGURED := $(BUILD)/obj/configured-$(VERSION)$(if $(ZYDIS),-zydis)

.PHONY: all clean
.DELETE_ON_ERROR:

all: $(BUILD)/detcount

$(BUILD)/detcount: $(HARNESS_OBJECTS) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(DC_LIBS) $(LDLIBS)

$(LIBRARY): $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/harness/%.o: DC_CPPFLAGS += -Iharness
$(BUILD)/obj/%.o: %.c $(CONFIGURED)
	@mkdir -p $(@D)
	$(CC) $(DC_CPPFLAGS) $(CPPFLAGS) $(DC_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(CONFIGURED):
	@$(DEPS) --check build
	@mkdir -p $(@D)
	@rm -f $(@D)/configured-*
	@touch $@

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
