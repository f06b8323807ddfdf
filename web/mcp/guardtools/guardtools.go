// Package guardtools offers the action guard as MCP tools. They act on this machine's files, so
// register them only on a server that speaks over stdio.
package guardtools

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bizguard/guard"
	"bizguard/guard/cleanup"
	"bizguard/guard/quarantine"
)

// page is the most items that an answer lists.
const page = 25

type deleteInput struct {
	Paths     []string `json:"paths" jsonschema:"Files or folders, absolute or relative to the workspace. No globs."`
	RequestID string   `json:"request_id,omitempty" jsonschema:"Any name for this request. A retry with the same one deletes nothing new."`
}

type restoreInput struct {
	ID      string   `json:"id,omitempty" jsonschema:"The transaction to restore."`
	Last    bool     `json:"last,omitempty" jsonschema:"Restore the newest transaction."`
	Paths   []string `json:"paths,omitempty" jsonschema:"Restore only these. Alone, they choose the newest transaction that holds the first."`
	Force   bool     `json:"force,omitempty" jsonschema:"Replace what is in the way, after keeping it."`
	Preview bool     `json:"preview,omitempty" jsonschema:"Only say what would be done."`
}

type restoreOutput struct {
	quarantine.Restoration
	MoreSteps int `json:"more_steps,omitempty"`
}

type pageInput struct {
	Offset int `json:"offset,omitempty" jsonschema:"The next_offset of the last answer."`
}

type transactionsOutput struct {
	Total        int                 `json:"total"`
	NextOffset   int                 `json:"next_offset,omitempty"`
	Transactions []quarantine.Header `json:"transactions"`
}

type discoverOutput struct {
	Total      int `json:"total"`
	NextOffset int `json:"next_offset,omitempty"`
	cleanup.Report
}

type measureInput struct {
	Scopes []string `json:"scopes" jsonschema:"Folders to measure, such as those from cleanup_discover."`
}

// Register adds the seven tools for the workspace that holds dir. Settings are read afresh for each call.
func Register(server *mcp.Server, dir string) {
	t := tools{server, dir}
	add(t, "safe_delete", false, "Delete files or folders by moving them into the quarantine, from where `restore` brings them back. Use it in place of rm.", safeDelete)
	add(t, "restore", false, "Bring back what was deleted or overwritten: by transaction id, by path, or the last one. It overwrites nothing unless forced.", restore)
	add(t, "transactions", true, "List the restore points of this workspace, newest first.", transactions)
	add(t, "status", true, "Show the guard's workspace, quarantine, budgets and protected paths.",
		func(g *guard.Guard, _ struct{}) (guard.Status, error) { return g.Status() })
	add(t, "gc_plan", true, "Say which restore points would expire. It removes nothing.",
		func(g *guard.Guard, _ struct{}) (quarantine.Collection, error) { return g.Collect(false) })
	add(t, "cleanup_discover", true, "List build output and package caches that could be removed. A null size is unknown, not zero.", discover)
	add(t, "cleanup_measure", true, "Measure the size of folders, within bounds. A null size is unknown, not zero.",
		func(g *guard.Guard, in measureInput) (cleanup.Report, error) {
			return cleanup.Measure(g, in.Scopes, cleanup.Bounds{Time: 20 * time.Second})
		})
}

type tools struct {
	server *mcp.Server
	dir    string
}

func add[In, Out any](t tools, name string, readOnly bool, description string, run func(*guard.Guard, In) (Out, error)) {
	hints := &mcp.ToolAnnotations{ReadOnlyHint: readOnly, IdempotentHint: true, DestructiveHint: new(!readOnly), OpenWorldHint: new(false)}
	mcp.AddTool(t.server, &mcp.Tool{Name: name, Description: description, Annotations: hints},
		func(_ context.Context, _ *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, err error) {
			g, err := guard.Open(t.dir)
			if err == nil {
				g.Actor = "mcp"
				out, err = run(g, in)
			}
			return nil, out, err
		})
}

func safeDelete(g *guard.Guard, in deleteInput) (guard.Deletion, error) {
	deletion, err := g.Delete(guard.DeleteRequest{Paths: in.Paths, Key: in.RequestID})
	if err == nil && deletion.Decision == guard.Block {
		return deletion, errors.New(deletion.Message())
	}
	return deletion, err
}

func restore(g *guard.Guard, in restoreInput) (restoreOutput, error) {
	report, err := g.Restore(guard.RestoreRequest(in))
	if errors.Is(err, quarantine.ErrOccupied) {
		err = fmt.Errorf("nothing was restored: %w. Call again with preview to see all that is in the way, or with force to keep and replace it", err)
	}
	out := restoreOutput{report, max(0, len(report.Steps)-page)}
	out.Steps, _ = pageOf(report.Steps, 0)
	return out, err
}

func transactions(g *guard.Guard, in pageInput) (transactionsOutput, error) {
	store, _ := g.Quarantine() // a list needs no settings
	headers, err := store.List()
	out := transactionsOutput{Total: len(headers)}
	out.Transactions, out.NextOffset = pageOf(headers, in.Offset)
	return out, err
}

func discover(g *guard.Guard, in pageInput) (discoverOutput, error) {
	out := discoverOutput{Report: cleanup.Discover(g, cleanup.Bounds{})}
	out.Total = len(out.Items)
	out.Items, out.NextOffset = pageOf(out.Items, in.Offset)
	return out, nil
}

func pageOf[T any](all []T, offset int) (items []T, next int) {
	offset = min(max(0, offset), len(all))
	if offset+page < len(all) {
		return all[offset : offset+page], offset + page
	}
	return all[offset:], 0
}
