# libdetcount: the markers as functions. Programs without a sanitizer's runtime load it.
SHARED_LIBRARY := $(BUILD)/libdetcount.so.1

$(SHARED_LIBRARY): src/region/library.c src/region/detcount.h | $(CONFIGURED)
	$(CC) -Isrc $(CPPFLAGS) $(DC_CFLAGS) $(filter-out -fsanitize%,$(CFLAGS) $(LDFLAGS)) -O2 \
	    -fPIC -shared -pthread -Wl,-soname,$(@F) -o $@ $<
	ln -sf $(@F) $(basename $@)

all: $(SHARED_LIBRARY)
