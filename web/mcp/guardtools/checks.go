package guardtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bizguard/guard"
)

// Checks gives `bizguard doctor` the guard's own checks, and tests that the server behind a session
// offers the tools and is bound to the workspace that holds dir and to its quarantine.
// With no session, the last two fail as not verified.
func Checks(ctx context.Context, dir string, session *mcp.ClientSession) []guard.Check {
	g, err := guard.Open(dir)
	if err != nil {
		return []guard.Check{guard.NewCheck("guard", "", err)}
	}
	offerErr, bindErr := errNoSession, errNoSession
	if session != nil {
		offerErr, bindErr = checkOffered(ctx, session), checkBound(ctx, g, session)
	}
	return append(g.Checks(),
		guard.NewCheck("guard tools", "all seven are offered", offerErr),
		guard.NewCheck("guard tools' binding", "the same workspace and quarantine as the hook's", bindErr))
}

var errNoSession = errors.New("not verified: there was no MCP handshake")

func checkOffered(ctx context.Context, session *mcp.ClientSession) error {
	missing := map[string]bool{
		"safe_delete": true, "restore": true, "transactions": true, "status": true, "gc_plan": true, "cleanup_discover": true, "cleanup_measure": true,
	}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		delete(missing, tool.Name)
	}
	if len(missing) > 0 {
		return fmt.Errorf("the server does not offer %v", slices.Sorted(maps.Keys(missing)))
	}
	return nil
}

func checkBound(ctx context.Context, g *guard.Guard, session *mcp.ClientSession) error {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "status", Arguments: struct{}{}})
	if err != nil {
		return err
	}
	var status guard.Status
	encoded, err := json.Marshal(result.StructuredContent)
	if err != nil || result.IsError || json.Unmarshal(encoded, &status) != nil {
		return errors.New("the status tool failed")
	}
	if status.Workspace != g.Root || status.Quarantine != g.QuarantineDir() {
		return fmt.Errorf("the server guards %s with the quarantine %s, not %s with %s", status.Workspace, status.Quarantine, g.Root, g.QuarantineDir())
	}
	return nil
}
