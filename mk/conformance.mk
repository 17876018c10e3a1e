# `make conformance` checks detcount on this machine's PMU, and writes results/silicon/CPU/.
.PHONY: conformance
conformance:
	@$(DEPS) build conformance
	@+$(SUBMAKE) -s all
	@PATH="$(abspath $(BUILD)):$(abspath $(BUILD))/workloads:$$PATH" \
	    scripts/conformance $(RESULTS)/silicon
