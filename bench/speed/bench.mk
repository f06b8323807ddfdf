# make bench SYSTEMS=DIR [AST_GREP=PATH CODEGRAPH=PATH SEMGREP=PATH]; see docs/performance.md.
AST_GREP ?= ast-grep
CODEGRAPH ?= codegraph
SEMGREP ?= semgrep
CHECKOUTS ?= fineract yudao-cloud

.PHONY: bench
bench: build
	@test -n "$(SYSTEMS)" || { echo "Set SYSTEMS to the folder that holds: $(CHECKOUTS)" >&2; exit 2; }
	go run ./bench/speed -ast-grep "$(AST_GREP)" -codegraph "$(CODEGRAPH)" -semgrep "$(SEMGREP)" $(BENCH_FLAGS) \
		$(foreach name,$(CHECKOUTS),"$(SYSTEMS)/$(name)")
