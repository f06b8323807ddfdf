package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// cpuOf returns the CPU seconds so far of a running process and its ended children. It needs Linux's /proc.
func cpuOf(server *exec.Cmd) (seconds float64) {
	stat := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", server.Process.Pid))))
	for _, ticks := range strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])[11:15] {
		seconds += must(strconv.ParseFloat(ticks, 64)) / 100
	}
	return seconds
}

// timeRequests reports a server's mean for a job. Its clock is too coarse for single requests.
func timeRequests(server *exec.Cmd, job string, edits []edit, request func(edit)) {
	before := cpuOf(server)
	for _, e := range edits {
		request(e)
	}
	report(job, (cpuOf(server)-before)/float64(len(edits)))
}

func stop(server *exec.Cmd) {
	_ = server.Process.Kill()
	_ = server.Wait()
}

func (s *system) timeAPI(edits, few []edit) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	check(listener.Close())
	server := s.command(s.bizguard, "serve", "--listen", address)
	check(server.Start())
	defer stop(server)
	ask := func(method, path, kind, body string) error {
		request := must(http.NewRequest(method, "http://"+address+path, strings.NewReader(body)))
		request.Header.Set("Content-Type", kind)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		text, err := io.ReadAll(reply.Body)
		if reply.StatusCode != http.StatusOK {
			return errors.Join(err, fmt.Errorf("%s: %s %s", path, reply.Status, text))
		}
		return err
	}
	for deadline := time.Now().Add(time.Minute); ask("GET", "/readyz", "", "") != nil && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	get := func(path, value string) { check(ask("GET", "/api/v1"+path+url.QueryEscape(value), "", "")) }
	get("/symbols?q=", "a")
	timeRequests(server, "diff to verdict, API", edits, func(e edit) { check(ask("POST", "/api/v1/decisions", "text/x-diff", diffOf(e))) })
	timeRequests(server, "impact of a symbol, API", edits, func(e edit) { get("/impact?symbol=", e.symbol()) })
	timeRequests(server, "explain, API", edits, func(e edit) { get("/explain?symbol=", e.symbol()) })
	timeRequests(server, "symbol search, API", edits, func(e edit) { get("/symbols?q=", e.name) })
	timeRequests(server, "service map, API", few, func(edit) { get("/services", "") })
	timeRequests(server, "knowledge search, API", few, func(e edit) { get("/knowledge?q=", e.name) })
	timeRequests(server, "context pack, API", few, func(e edit) {
		check(ask("POST", "/api/v1/packs", "application/json", fmt.Sprintf(`{"task": %q}`, e.task())))
	})
}

func (s *system) timeMCP(edits, few []edit) {
	server, ctx := s.command(s.bizguard, "mcp"), context.Background()
	session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil))
	defer session.Close()
	call := func(tool, argument, value string) {
		if result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: fields{argument: value}})); result.IsError {
			check(fmt.Errorf("%s: %s", tool, must(json.Marshal(result.Content))))
		}
	}
	call("explain_symbol", "symbol", edits[0].symbol())
	timeRequests(server, "diff to verdict, MCP", edits, func(e edit) { call("get_change_decision", "diff_text", diffOf(e)) })
	timeRequests(server, "required tests, MCP", edits, func(e edit) { call("get_required_tests", "diff_text", diffOf(e)) })
	timeRequests(server, "impact of a symbol, MCP", edits, func(e edit) { call("analyze_impact", "symbol", e.symbol()) })
	timeRequests(server, "explain, MCP", edits, func(e edit) { call("explain_symbol", "symbol", e.symbol()) })
	timeRequests(server, "knowledge search, MCP", few, func(e edit) { call("search_team_knowledge", "query", e.name) })
	timeRequests(server, "context pack, MCP", few, func(e edit) { call("prepare_change", "task", e.task()) })
}
