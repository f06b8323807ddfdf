# The web view. Without npm it is left out, and the server's page says so; CI fails instead.
.PHONY: ui ui-lint ui-test

ifneq ($(shell command -v npm)$(CI),)
build: ui
lint: ui-lint
test: ui-test
else
$(info npm was not found, so the web view is left out.)
endif

web/ui/node_modules/.package-lock.json: web/ui/package-lock.json
	cd web/ui && npm ci

ui: web/ui/node_modules/.package-lock.json
	cd web/ui && npm run --silent build

ui-lint: web/ui/node_modules/.package-lock.json
	cd web/ui && npm run --silent lint

# Without -trimpath, this build shares Go's cache with the other tests.
ui-test: ui
	go build -o bin/bizguard ./cmd/bizguard
	cd web/ui && npm test
