# `make lint` checks everything, `make lint FILES='a.c b.py'` a few files. A file that passed is
# checked again only when it or a header that it includes has changed.
FILES = $(shell find src harness experiments tests scripts packaging .ci -type f \
          ! -path 'tests/fixtures/*' ! -path '*/__pycache__/*' 2>/dev/null)
run_by = $(shell awk 'FNR == 1 { if (/^\#!.*$(1)/) print FILENAME; nextfile }' $(FILES) </dev/null)
LINT_PYTHON = $(sort $(filter %.py,$(FILES)) $(call run_by,python3))
LINT_SHELL = $(sort $(filter %.sh %.bash,$(FILES)) $(call run_by,[\/ ](ba)?sh$$))
LINT_FLAGS = $(DC_CPPFLAGS) -Iharness -Itests $(DC_CFLAGS) -Werror
LINT := $(BUILD)/obj/lint

.PHONY: lint lint-files
lint:
	@$(DEPS) build test lint
	@scripts/check-structure
	@+$(SUBMAKE) --keep-going --output-sync lint-files

ifeq ($(MAKECMDGOALS),lint-files)
lint-files: $(patsubst %,$(LINT)/%.ok,$(filter %.c %.h,$(FILES))) \
            $(LINT_PYTHON:%=$(LINT)/%.python) $(LINT_SHELL:%=$(LINT)/%.shell)
	@echo "lint: $(words $^) files are clean"
endif

$(LINT)/experiments/workloads/%: LINT_FLAGS = $(WORKLOAD_CFLAGS) -Werror

# gcc finds some faults only while it optimises. clang's own warnings come before its analysis.
$(LINT)/%.c.ok: %.c .clang-format .clang-tidy
	@mkdir -p $(@D)
	@clang-format --dry-run --Werror $<
	@gcc $(LINT_FLAGS) -O2 -MMD -MP -MT $@ -MF $(@:.ok=.d) -S -o /dev/null $<
	@clang $(LINT_FLAGS) -fsyntax-only $<
	@clang-tidy --quiet $< -- $(LINT_FLAGS) -fno-caret-diagnostics
	@touch $@

# Only the kernel's own build can compile a module. scripts/guest does, with W=1 and -Werror.
$(LINT)/scripts/emulator/model/%.ok: scripts/emulator/model/% .clang-format
	@mkdir -p $(@D)
	@clang-format --dry-run --Werror $<
	@touch $@

$(LINT)/%.h.ok: %.h .clang-format
	@mkdir -p $(@D)
	@clang-format --dry-run --Werror $<
	@touch $@

$(LINT)/%.python: % .flake8 $(wildcard scripts/*.py scripts/*/*.py)
	@mkdir -p $(@D)
	@flake8 $<
	@MYPYPATH=$(<D) mypy --strict --ignore-missing-imports --no-error-summary \
	    --cache-dir=$(LINT)/mypy/$(<D) $<
	@touch $@

$(LINT)/%.shell: %
	@mkdir -p $(@D)
	@shellcheck --external-sources $<
	@touch $@
