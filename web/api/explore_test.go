package api

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExplore(t *testing.T) {
	c := newClient(t, Options{})
	c.ask(200, "GET /api/v1/workspace", "", `"coupon-platform"`, `"merchant-checkout"`)
	c.ask(200, "GET /api/v1/reach?symbol=RedemptionResult.status&direction=lineage", "", `"type": "column"`, "CheckoutService.checkout")
	c.ask(400, "GET /api/v1/reach?symbol=Redemption.status&direction=up", "", "direction must be")
	c.ask(200, "GET /api/v1/reach/path?symbol=Redemption.status&to=capability://merchant-checkout", "", `"distance": 1`, "RedemptionResult.status")
	c.ask(200, "GET /api/v1/reach/path?symbol=Redemption.status&to=nothing", "", `"nodes": []`)
}

func (c *client) addClass(name, body string) {
	source := "package com.example.coupon;\nimport org.springframework.web.bind.annotation.*;\n" + body
	if err := os.WriteFile(filepath.Join(c.dir, "coupon-core/src/main/java/com/example/coupon", name+".java"), []byte(source), 0o600); err != nil {
		c.Fatal(err)
	}
}

func TestAHubIsSummedUp(t *testing.T) {
	c, callers := newClient(t, Options{}), ""
	for i := range 2000 {
		callers += fmt.Sprintf("void m%d() { hub(); }\n", i)
	}
	c.addClass("Hub", "class Hub { void hub() {}\n"+callers+"}")
	if reply := c.ask(200, "GET /api/v1/reach?symbol=Hub.hub", "", `"method": 2000`); len(reply) > 20_000 {
		t.Errorf("the summary has %d bytes", len(reply))
	}
	c.ask(200, "GET /api/v1/reach/nodes?symbol=Hub.hub&service=coupon-core&cursor=1999", "", `"total": 2000`, "Hub.m9")
}

func TestUnprotected(t *testing.T) {
	c := newClient(t, Options{})
	c.ask(200, "GET /api/v1/unprotected", "", `"intricate": 0`)
	c.addClass("Purge", `@RestController class Purge { org.springframework.jdbc.core.JdbcTemplate jdbc;
		@PostMapping("/bare") void bare() { jdbc.update("delete from drafts"); }
		@PostMapping("/guarded") void guarded(boolean sure) { if (!sure) throw new IllegalStateException(); jdbc.update("delete from drafts"); } }`)
	if reply := c.ask(200, "GET /api/v1/unprotected", "", "Purge.bare"); strings.Contains(reply, "Purge.guarded") {
		t.Errorf("a guarded write is listed:\n%s", reply)
	}
}
