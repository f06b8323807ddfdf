package guardtools

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bizguard/guard/guardtest"
)

func connect(t *testing.T, dir string) *mcp.ClientSession {
	server := mcp.NewServer(&mcp.Implementation{Name: "server"}, nil)
	Register(server, dir)
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func TestToolsAreSafeToRetry(t *testing.T) {
	s := guardtest.Enter(t)
	session := connect(t, s.Workspace)
	expect := func(tool, arguments, want string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if got, _ := json.Marshal(result); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s %s: %s, %v; want %s", tool, arguments, got, err, want)
		}
	}
	const request = `{"paths": ["docs"], "request_id": "one"}`
	expect("safe_delete", request, `"decision":"RELOCATE"`)
	expect("safe_delete", `{"paths": ["docs"]}`, `"replayed":true`)
	expect("restore", `{"last": true}`, `"applied":true`)
	expect("restore", `{"last": true}`, `"steps":[]`)
	expect("safe_delete", request, `"replayed":true`)
	if _, err := os.Stat(filepath.Join(s.Workspace, "docs/plan.md")); err != nil {
		t.Errorf("a late retry deleted again: %v", err)
	}
	expect("safe_delete", `{"paths": ["logs"], "request_id": "one"}`, `"isError":true`)
	expect("safe_delete", `{"paths": [".git"]}`, `"isError":true`)
	expect("transactions", `{}`, `"total":1`)
	expect("gc_plan", `{}`, `"kept":1`)
	expect("cleanup_discover", `{}`, `"bytes":null`)
	expect("cleanup_measure", `{"scopes": ["logs"]}`, `"bytes":22`)
}

func TestChecksSeeAServerBoundElsewhere(t *testing.T) {
	s := guardtest.Enter(t)
	for dir, want := range map[string]string{s.Workspace: "", filepath.Join(s.Workspace, "../other"): "guard tools' binding"} {
		failed := ""
		for _, check := range Checks(t.Context(), s.Workspace, connect(t, dir)) {
			if !check.OK {
				failed += check.Name
			}
		}
		if failed != want {
			t.Errorf("%s: %q failed", dir, failed)
		}
	}
}
