# The Valgrind tool behind the dbi:: events. Where Valgrind's libraries are missing it is left out.
# It has no libc, so the user's CFLAGS, such as a sanitizer's, stay out.
valgrind_says = $(shell $(PKG_CONFIG) $(1) valgrind 2>/dev/null)
DBI_ARCH := $(if $(filter x86_64%,$(MACHINE)),amd64,$(if $(filter aarch64%,$(MACHINE)),arm64))
DBI_LIBS := $(call valgrind_says,--libs)
DBI_FOLDER := $(patsubst -L%,%,$(filter -L%,$(DBI_LIBS)))
DBI_CORE := $(wildcard $(DBI_FOLDER)/libcoregrind-$(DBI_ARCH)-linux.a)
DBI_TOOL := $(if $(DBI_CORE),$(BUILD)/detcount-dbi)

DBI_SOURCES := $(wildcard src/backend/dbi/tool/*.c) src/backend/instruction_class.c
DBI_CFLAGS := -std=gnu11 $(WARNINGS) -Isrc $(patsubst -I%,-isystem %,$(call valgrind_says,--cflags)) \
              -DVGA_$(DBI_ARCH)=1 -DVGO_linux=1 -DVGP_$(DBI_ARCH)_linux=1 \
              -DVGPV_$(DBI_ARCH)_linux_vanilla=1 \
              -fno-builtin -fno-pie -fno-stack-protector -fno-strict-aliasing
DBI_WRAPPED := vgPlain_check_executable vgPlain_di_notify_mmap vgPlain_getenv \
               LibVEX_Translate cprop_BB do_iropt_BB sanityCheckIRSB
DBI_LDFLAGS := -static -nostdlib -u _start $(DBI_WRAPPED:%=-Wl,--wrap=%) \
               -Wl,-Ttext-segment=$(call valgrind_says,--variable=valt_load_address)

# valgrind.pc leaves out libgcc-sup. A new Valgrind is linked anew.
$(BUILD)/detcount-dbi: $(DBI_SOURCES) $(wildcard src/backend/dbi/tool/*.h) $(DBI_CORE) mk/dbi.mk \
                       src/backend/dbi/protocol.h src/backend/marker_read.h \
                       src/backend/instruction_class.h | $(CONFIGURED)
	$(CC) $(DBI_CFLAGS) -O2 -g $(DBI_LDFLAGS) -o $@ $(DBI_SOURCES) $(DBI_LIBS) \
	    $(wildcard $(DBI_FOLDER)/libgcc-sup-$(DBI_ARCH)-linux.a)

all $(BUILD)/detcount: | $(DBI_TOOL)

$(BUILD)/obj/lint/src/backend/dbi/tool/%: LINT_FLAGS = $(DBI_CFLAGS) -Werror
