# Builds a stand-in for highctidh's 512-bit library, and runs a key exchange on it from C, Go and Python.
ISOGC ?= isogc
PYTHON ?= python3
CFLAGS ?= -O2 -Wall -Wextra
OBJECTS := build/ctidh512.o build/compat/libhighctidh_512.o build/compat/csidh_random.o

.PHONY: all c go python clean

all: c go python

c: build/libhighctidh.a
	$(CC) $(CFLAGS) -Ibuild/compat c/exchange.c $< -o build/exchange
	build/exchange

go: build/libhighctidh.a
	cd go && go run .

# The highctidh package loads the first highctidh_512 on Python's path.
python: build/highctidh_512.so
	PYTHONPATH=build $(PYTHON) python/exchange.py

build/ctidh512.c:
	$(ISOGC) build ctidh512 --compat -o build

$(OBJECTS): build/ctidh512.c
	$(CC) $(CFLAGS) -fPIC -c $(@:.o=.c) -o $@

build/libhighctidh.a: $(OBJECTS)
	$(AR) rcs $@ $^

build/highctidh_512.so: $(OBJECTS)
	$(CC) -shared $^ -o $@

clean:
	rm -rf build
