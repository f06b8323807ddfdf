.PHONY: dist verify-install

# A tag such as v1.2.0 names the release, and between tags the commit is added. With no tag, the source names it.
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null | sed 's/^v//')

dist: export GOFLAGS += $(if $(VERSION),-ldflags=-X=bizguard/internal/version.release=$(VERSION))
dist: build ## Pack a release archive for this platform into dist/
	deploy/release/pack.sh

verify-install: dist ## Install from that archive and from a clone, offline, and run the main job
	deploy/release/verify.sh
