package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"bizguard/fixtures"
	"bizguard/internal/testkit"
)

const pythonClient = "mcp==2.4.1"

// officialClient returns a Python that has the client, which it installs in the user's cache on first use.
func officialClient(t *testing.T) string {
	cache, err := os.UserCacheDir()
	dir := filepath.Join(cache, "bizguard-test", strings.ReplaceAll(pythonClient, "==", "-"))
	python, done, out := filepath.Join(dir, "bin", "python"), filepath.Join(dir, "installed"), []byte{}
	if _, missing := os.Stat(done); missing == nil {
		return python
	}
	for _, step := range [][]string{{"python3", "-m", "venv", "--clear", dir}, {python, "-m", "pip", "install", "--quiet", pythonClient}, {"touch", done}} {
		if err == nil {
			out, err = exec.Command(step[0], step[1:]...).CombinedOutput()
		}
	}
	if err != nil {
		testkit.Lacking(t, "the official MCP client could not be installed:", err, string(out))
	}
	return python
}

type toolCall struct {
	Name      string `json:"name"`
	Arguments fields `json:"arguments"`
	// want is a text in the answer or, after "error: ", in the error.
	want string
	// check holds the arguments with which `bizguard check` must give the same decision.
	check []string
}

// serve starts a server with a token for each role, and returns its MCP address and the tokens.
func (p project) serve(roles ...string) (url string, tokens []string) {
	file, lines := filepath.Join(p.home, "tokens.yaml"), ""
	for _, role := range roles {
		cmd, secret := p.command("bizguard", "serve", "token", role+"-user", "--roles", role), &strings.Builder{}
		cmd.Stderr = secret
		line, err := cmd.Output()
		p.check(err)
		words := strings.Fields(secret.String())
		lines, tokens = lines+string(line), append(tokens, words[len(words)-1])
	}
	p.check(os.WriteFile(file, []byte(lines), 0o600))
	server := p.command("bizguard", "serve", "--listen", "127.0.0.1:0", "--tokens", file)
	out, err := server.StdoutPipe()
	p.check(err)
	p.check(server.Start())
	p.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	p.check(err)
	return strings.TrimSpace(line[strings.Index(line, "http"):]) + "/mcp", tokens
}

func (p project) callTools(python string, target []string, calls []toolCall) (required map[string][]string) {
	script, err := filepath.Abs("testdata/mcp_client.py")
	p.check(err)
	input, _ := json.Marshal(calls)
	var got struct {
		Required map[string][]string
		Results  []struct {
			Error      bool
			Text       string
			Structured fields
		}
	}
	p.check(json.Unmarshal([]byte(p.run(string(input), python, append([]string{script}, target...)...)), &got))
	for i, call := range calls {
		result := got.Results[i]
		if want, fails := strings.CutPrefix(call.want, "error: "); result.Error != fails || !strings.Contains(result.Text, want) {
			p.Errorf("%s: want %q, got %s", call.Name, call.want, result.Text)
		}
		if result.Structured != nil && !strings.HasPrefix(result.Text, `{"summary"`) && !strings.HasPrefix(result.Text, `{"decision"`) {
			p.Errorf("%s does not start with its summary: %s", call.Name, result.Text)
		}
		if call.check != nil {
			var fromCLI fields
			out, _ := p.command("bizguard", append([]string{"check", "--json"}, call.check...)...).Output()
			if p.check(json.Unmarshal(out, &fromCLI)); !reflect.DeepEqual(fromCLI, result.Structured) {
				p.Errorf("%s %v differs from the command line:\n%s\n%s", call.Name, call.check, result.Text, out)
			}
		}
	}
	return got.Required
}

func TestOfficialClientCallsAllTools(t *testing.T) {
	python := officialClient(t)
	for _, way := range [][2]string{{"stdio", "auto"}, {"http", "auto"}, {"http", "legacy"}} {
		t.Run(way[0]+" "+way[1], func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write(".bizguard/knowledge/fraud.md", "---\nroles: [risk]\n---\n# Fraud\n\nThe zebra threshold is nine redemptions a minute.\n")
			p.commit()
			p.apply("rename-status-field")
			target, privileged := []string{way[1], "stdio", "bizguard", "mcp"}, []string{way[1], "stdio", "bizguard", "mcp", "--roles", "risk"}
			if way[0] == "http" {
				url, tokens := p.serve("agent", "risk")
				target, privileged = []string{way[1], url, tokens[0]}, []string{way[1], url, tokens[1]}
				if response, err := http.Post(url, "application/json", strings.NewReader("{}")); err != nil || response.StatusCode != http.StatusUnauthorized {
					t.Errorf("without a token: %v, %v", response, err)
				}
			}
			calls := []toolCall{
				{"prepare_change", fields{"task": "let a merchant redeem a coupon without the idempotency key"}, "redeem-once", nil},
				{"search_team_knowledge", fields{"query": "idempotency key"}, "idempotent-redemption.md", nil},
				{"search_team_knowledge", fields{"query": "zebra threshold"}, `"results":[]`, nil},
				{"explain_symbol", fields{"symbol": "RedemptionService.redeem"}, "redeem-once", nil},
				{"explain_symbol", fields{"symbol": "NoSuchThing"}, "error: NoSuchThing", nil},
				{"analyze_impact", fields{"symbol": "RedemptionService.redeem"}, "merchant-service", nil},
				{"get_required_tests", fields{}, `"required_tests":[{`, nil},
				{"validate_patch", fields{}, "error: diff_text", nil},
				{"validate_patch", fields{"diff_text": ""}, "CHECK_INCOMPLETE", nil},
				{"request_approval", fields{"note": "agreed"}, `"status":"pending"`, nil},
				{"get_change_decision", fields{"token_budget": 99999}, `"status":"pending"`, []string{}},
				{"bizguard://rules", nil, "redeem-once", nil},
				{"bizguard://rules/redeem-once", nil, `"effects"`, nil},
				{"bizguard://source/" + redemption + "?line=31", nil, "idempotencyStore.check", nil},
			}
			for sample, verdict := range map[string]string{"drop-idempotency-check": "BLOCK", "add-comment": "ALLOW", "syntax-error": "CHECK_INCOMPLETE"} {
				diff, err := fixtures.Diff(sample)
				file := filepath.Join(p.home, sample)
				p.check(err)
				p.check(os.WriteFile(file, diff, 0o600))
				calls = append(calls, toolCall{"validate_patch", fields{"diff_text": string(diff), "token_budget": 99999}, `{"decision":"` + verdict + `"`, []string{"--diff", file}},
					toolCall{"request_approval", fields{"diff_text": string(diff)}, `"filed":false`, nil})
			}
			required := p.callTools(python, target, calls)
			p.callTools(python, privileged, []toolCall{{"search_team_knowledge", fields{"query": "zebra threshold"}, "fraud.md", nil}})

			if _, guarded := required["safe_delete"]; guarded != (way[0] == "stdio") || len(required) != map[bool]int{true: 15, false: 8}[guarded] {
				t.Errorf("tools: %v", required)
			}
			got := fmt.Sprint(required["prepare_change"], required["search_team_knowledge"], required["explain_symbol"], required["validate_patch"],
				required["analyze_impact"], required["get_required_tests"], required["request_approval"], required["get_change_decision"])
			if got != "[task] [query] [symbol] [diff_text] [] [] [] []" {
				t.Errorf("required arguments: %s", got)
			}
		})
	}
}
