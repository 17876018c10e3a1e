# harness/io/assets.c knows this layout, relative to bin/, so an installed tree can be moved.
ROOT = $(DESTDIR)$(PREFIX)
INSTALLED_SCRIPTS := $(wildcard scripts/plot* scripts/slurm-array scripts/examples)
MANUAL := share/man/man1/detcount.1
COMPLETION := share/bash-completion/completions/detcount
MARKERS := include/detcount.h lib/libdetcount.so lib/libdetcount.so.1 lib/pkgconfig/detcount.pc
OWN_FOLDERS := libexec/detcount share/detcount share/doc/detcount
DEB_MAINTAINER ?= detcount <detcount@localhost>

.PHONY: install uninstall deb dist

$(BUILD)/detcount.1: $(BUILD)/detcount packaging/manual packaging/manual.awk packaging/detcount.1.in
	packaging/manual $< >$@

$(BUILD)/detcount.pc: packaging/detcount.pc.in $(CONFIGURED)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

# Copies files to a folder under ROOT, keeping their paths, with modes that no umask changes.
install_tree = find $(1) -type f ! -name '*.pyc' ! -name '.*' -exec sh -ec 'for file; do \
    if [ -x "$$file" ]; then mode=755; else mode=644; fi; \
    install -D -m $$mode "$$file" "$$0/$$file"; done' "$(ROOT)/$(2)" {} +

install: all $(BUILD)/detcount.1 $(BUILD)/detcount.pc
	install -D -m 755 $(BUILD)/detcount "$(ROOT)/bin/detcount"
	install -D -m 755 -t "$(ROOT)/libexec/detcount/workloads" $(WORKLOADS)
	$(if $(DBI_TOOL),install -m 755 $(DBI_TOOL) "$(ROOT)/libexec/detcount")
	install -D -m 644 -t "$(ROOT)/include" src/region/detcount.h
	install -D -m 644 -t "$(ROOT)/lib/pkgconfig" $(BUILD)/detcount.pc
	install -m 644 -t "$(ROOT)/lib" $(SHARED_LIBRARY)
	ln -sf libdetcount.so.1 "$(ROOT)/lib/libdetcount.so"
	install -D -m 644 $(BUILD)/detcount.1 "$(ROOT)/$(MANUAL)"
	install -D -m 644 packaging/completion.bash "$(ROOT)/$(COMPLETION)"
	@$(call install_tree,experiments $(INSTALLED_SCRIPTS),share/detcount)
	@$(call install_tree,$(wildcard README.md docs),share/doc/detcount)

uninstall:
	rm -f $(foreach file,bin/detcount $(MANUAL) $(COMPLETION) $(MARKERS),"$(ROOT)/$(file)")
	rm -rf $(foreach folder,$(OWN_FOLDERS),"$(ROOT)/$(folder)")

deb:
	@$(DEPS) build package
	@rm -rf $(BUILD)/deb
	@+$(SUBMAKE) -s install DESTDIR="$(abspath $(BUILD))/deb" PREFIX=/usr
	@packaging/deb $(BUILD)/deb $(VERSION) '$(DEB_MAINTAINER)'

dist:
	@mkdir -p $(BUILD)
	@git diff --quiet HEAD || echo "The tarball holds the last commit, without your changes." >&2
	git archive --prefix=detcount-$(VERSION)/ -o $(BUILD)/detcount-$(VERSION).tar.gz HEAD
