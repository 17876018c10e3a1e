# `make results` runs every shipped experiment into results/host/, and `make results-guest` into
# results/guest/ on an emulated PMU. EXPERIMENTS='groups lockstep' makes only those.
RESULTS ?= results

.PHONY: results results-guest
results: all
	scripts/results --detcount $(BUILD)/detcount --into $(RESULTS) $(EXPERIMENTS)

results-guest: all
	scripts/results --detcount $(BUILD)/detcount --into $(RESULTS) --guest $(EXPERIMENTS)
