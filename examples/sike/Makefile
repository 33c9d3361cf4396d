# Builds a libsidh.a from generated sources, and links a program written for PQCrypto-SIDH against it.
ISOGC ?= isogc
CFLAGS ?= -O2 -Wall -Wextra
BUILD ?= build

OBJECTS = $(BUILD)/sike434.o $(BUILD)/compat/P434_api.o $(BUILD)/compat/sidh_random.o

run: $(BUILD)/exchange
	$<

$(BUILD)/exchange: exchange.c $(BUILD)/libsidh.a
	$(CC) $(CFLAGS) -I$(BUILD)/compat $< -L$(BUILD) -lsidh -o $@

$(BUILD)/libsidh.a: $(OBJECTS)
	$(AR) rcs $@ $^

$(OBJECTS): $(BUILD)/sike434.json
	$(CC) $(CFLAGS) -c $(@:.o=.c) -o $@

$(BUILD)/sike434.json:
	$(ISOGC) build sike434 --compat -o $(BUILD)

clean:
	rm -rf $(BUILD)

.PHONY: run clean
