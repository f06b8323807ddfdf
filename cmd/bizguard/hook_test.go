package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bizguard/fixtures"
)

const (
	redemption = "coupon-core/src/main/java/com/example/coupon/RedemptionService.java"
	guardLine  = "        idempotencyStore.check(idempotencyKey);\n"
)

type fields = map[string]any

// project is the coupon system in a repository, with a HOME of its own.
type project struct {
	*testing.T
	dir, home string
}

func newProject(t *testing.T) project {
	root, err := filepath.EvalSymlinks(t.TempDir())
	p := project{t, filepath.Join(root, "shop"), filepath.Join(root, "home")}
	p.check(err)
	p.check(os.Mkdir(p.home, 0o700))
	p.check(fixtures.Write("coupons", p.dir))
	p.git("init", "-qb", "main")
	p.commit()
	p.run("", "bizguard", "index")
	return p
}

func (p project) check(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p project) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "BIZGUARD_HOME=" + p.home + "/bizguard", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=author", "GIT_AUTHOR_EMAIL=author@example.com", "GIT_COMMITTER_NAME=author", "GIT_COMMITTER_EMAIL=author@example.com"}
	return cmd
}

func (p project) run(input, program string, args ...string) string {
	p.Helper()
	cmd, stderr := p.command(program, args...), &bytes.Buffer{}
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), stderr
	out, err := cmd.Output()
	if err != nil {
		p.Fatalf("%s %v: %v\n%s%s", program, args, err, out, stderr)
	}
	return string(out)
}

func (p project) git(args ...string) { p.Helper(); p.run("", "git", args...) }

func (p project) commit() { p.git("add", "-A"); p.git("commit", "-qm", "Work") }

func (p project) read(file string) string {
	content, err := os.ReadFile(filepath.Join(p.dir, file))
	p.check(err)
	return string(content)
}

func (p project) write(file, content string) {
	p.check(os.WriteFile(filepath.Join(p.dir, file), []byte(content), 0o600))
}

func (p project) apply(sample string) {
	diff, err := fixtures.Diff(sample)
	p.check(err)
	p.run(string(diff), "git", "apply")
}

// dialect is what a host sends and expects, as its documentation or source has it.
type dialect struct {
	name                       string
	start, before, after, stop string
	shell, dirKey              string
	// edit returns the call that replaces a text in a file.
	edit func(p project, file, old, new string) (string, fields)
	// The paths in a reply of the reason for a denial, of a note, and of the reason to go on working.
	denial, note, resume string
}

func replacing(tool, key string) func(project, string, string, string) (string, fields) {
	return func(p project, file, old, new string) (string, fields) {
		return tool, fields{key: filepath.Join(p.dir, file), "old_string": old, "new_string": new}
	}
}

const claudeDenial, claudeNote = "hookSpecificOutput.permissionDecisionReason", "hookSpecificOutput.additionalContext"

var dialects = []dialect{
	{"claude-code", "SessionStart", "PreToolUse", "", "Stop", "Bash", "", replacing("Edit", "file_path"), claudeDenial, claudeNote, "reason"},
	{"codex", "SessionStart", "PreToolUse", "", "Stop", "Bash", "", func(_ project, file, old, new string) (string, fields) {
		hunk := ""
		for line := range strings.Lines(old) {
			hunk += "-" + line
		}
		for line := range strings.Lines(new) {
			hunk += "+" + line
		}
		return "apply_patch", fields{"command": "*** Begin Patch\n*** Update File: " + file + "\n@@\n" + hunk + "*** End Patch\n"}
	}, claudeDenial, claudeNote, "reason"},
	{"cursor", "sessionStart", "preToolUse", "postToolUse", "stop", "Shell", "working_directory", func(p project, file, old, new string) (string, fields) {
		return "Write", fields{"file_path": filepath.Join(p.dir, file), "content": strings.Replace(p.read(file), old, new, 1)}
	}, "agent_message", "additional_context", "followup_message"},
	{"gemini", "SessionStart", "BeforeTool", "AfterTool", "AfterAgent", "run_shell_command", "dir_path", replacing("replace", "file_path"), "reason", claudeNote, "reason"},
	{"kimi", "SessionStart", "PreToolUse", "", "Stop", "Bash", "cwd", replacing("Edit", "path"), claudeDenial, "", claudeDenial},
	{"dsh", "SessionStart", "PreToolUse", "PostToolUse", "Stop", "bash", "workdir", replacing("edit", "file_path"), claudeDenial, claudeNote, "reason"},
}

// agent is one session of a host.
type agent struct {
	project
	dialect
}

func (a agent) send(event string, more fields) string {
	a.Helper()
	payload := fields{"hook_event_name": event, "session_id": "one", "cwd": a.dir}
	if a.name == "cursor" {
		payload = fields{"hook_event_name": event, "conversation_id": "one", "cwd": "", "workspace_roots": []string{a.dir}, "cursor_version": "3.0"}
	}
	for key, value := range more {
		payload[key] = value
	}
	encoded, _ := json.Marshal(payload)
	reply := a.run(string(encoded), "bizguard", "hook", a.name)
	if strings.Contains(reply, `"allow"`) {
		a.Fatalf("the hook granted a permission: %s", reply)
	}
	return reply
}

// call returns the reply to a call or, if it has none, that to its end.
func (a agent) call(tool string, input fields) string {
	a.Helper()
	reply := a.send(a.before, fields{"tool_name": tool, "tool_input": input})
	if reply == "" && a.after != "" {
		return a.send(a.after, fields{"tool_name": tool, "tool_input": input})
	}
	return reply
}

func (a agent) finish(again bool) string {
	a.Helper()
	if again && a.name == "cursor" {
		return a.send(a.stop, fields{"loop_count": 1})
	}
	return a.send(a.stop, fields{"stop_hook_active": again && a.name != "dsh"})
}

func at(reply, path string) string {
	var value any
	_ = json.Unmarshal([]byte(reply), &value)
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(fields)
		value = object[key]
	}
	text, _ := value.(string)
	return text
}

func (a agent) says(reply, path, text string) {
	if a.Helper(); path != "" && !strings.Contains(at(reply, path), text) {
		a.Fatalf("%s lacks %q in: %s", path, text, reply)
	}
}

func (a agent) denies(reply, text string) {
	a.Helper()
	if a.says(reply, a.denial, text); !strings.Contains(reply, `"deny"`) {
		a.Fatalf("not denied: %s", reply)
	}
}

func (a agent) silent(reply string) {
	if a.Helper(); reply != "" {
		a.Fatalf("want silence, got: %s", reply)
	}
}

func TestEachHostsSession(t *testing.T) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			a := agent{newProject(t), d}
			a.silent(a.send(a.start, nil))
			a.silent(a.call(a.shell, fields{"command": "git status && ls"}))
			a.silent(a.call("Read", fields{"file_path": 7}))
			a.denies(a.call(a.shell, fields{"command": "git push --force"}), "BLOCK")
			deletion := fields{"command": "rm coupon-core/pom.xml"}
			if a.dirKey != "" {
				deletion = fields{"command": "rm pom.xml", a.dirKey: "coupon-core"}
			}
			a.says(a.call(a.shell, deletion), a.note, "bizguard guard restore")
			if kept := a.run("", "bizguard", "guard", "list", "--json"); !strings.Contains(kept, "coupon-core/pom.xml") {
				t.Fatalf("no restore point: %s", kept)
			}

			a.silent(a.call(a.edit(a.project, redemption, guardLine, "        // Once only.\n"+guardLine)))
			a.denies(a.call(a.edit(a.project, redemption, guardLine, "")), "redeem-once")
			token := "ghp_" + "q7Zr2LmX9vKd4TgB8nWc1YhF6sJp3AeU5oRi"
			a.denies(a.call(a.edit(a.project, redemption, guardLine, guardLine+`        String t = "`+token+"\";\n")), "SANITIZE")
			half := guardLine + "        if (couponId > 0) {\n"
			a.says(a.call(a.edit(a.project, redemption, guardLine, half)), a.note, "let this edit through")
			a.silent(a.call(a.edit(a.project, redemption, guardLine, half)))
			a.silent(a.finish(false))

			// What went round the hook, and was even committed, is caught at the stop. The agent is not held for ever.
			a.apply("drop-idempotency-check")
			a.commit()
			a.says(a.finish(false), a.resume, "redeem-once")
			if reply := a.finish(true); at(reply, a.resume) != "" {
				t.Fatalf("sent back again though it changed nothing: %s", reply)
			}
			a.says(a.finish(false), a.resume, "redeem-once")
			a.git("revert", "--no-edit", "HEAD")
			a.silent(a.finish(true))

			a.apply("rename-status-field")
			if reply := a.finish(false); !strings.Contains(reply, "REQUIRE_APPROVAL") || at(reply, "systemMessage") != "" && at(reply, a.resume) != "" {
				t.Fatalf("what needs approval is reported, without holding an agent whose user can be told: %s", reply)
			}
			a.silent(a.finish(true))
			a.silent(a.finish(false))
		})
	}
}

func TestStopJudgesOnlyTheSessionsWork(t *testing.T) {
	t.Parallel()
	a := agent{newProject(t), dialects[0]}
	a.apply("drop-idempotency-check")
	a.write("notes.md", "mine\n")
	// Without a start event, the first call marks the beginning.
	a.silent(a.call(a.shell, fields{"command": "ls"}))
	a.silent(a.finish(false))
	a.git("mv", "coupon-core/pom.xml", "coupon-core/moved.xml")
	a.git("mv", "coupon-core/moved.xml", "coupon-core/pom.xml")
	a.commit()
	a.silent(a.finish(false))

	a.write(redemption, a.read(redemption)+"class {\n")
	a.says(a.send(a.stop, fields{"cwd": filepath.Join(a.dir, "coupon-core", "gone")}), a.resume, "CHECK_INCOMPLETE")
	for round := range 3 {
		a.write("notes.md", strings.Repeat("more\n", round+1))
		if reply := a.finish(true); (at(reply, a.resume) == "") != (round == 2) {
			t.Fatalf("round %d: %s", round, reply)
		}
	}
}

func TestOlderCommitsAreNotTheAgents(t *testing.T) {
	t.Parallel()
	a := agent{newProject(t), dialects[0]}
	a.git("switch", "-qc", "theirs")
	a.apply("drop-idempotency-check")
	old := a.command("git", "commit", "-qam", "Theirs")
	old.Env = append(old.Env, "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	a.check(old.Run())
	a.git("switch", "-q", "main")
	a.silent(a.send(a.start, nil))
	a.git("merge", "--ff-only", "theirs")
	a.silent(a.finish(false))
}

func TestEditsAsHostsSpellThem(t *testing.T) {
	t.Parallel()
	a := agent{newProject(t), dialects[0]}
	a.write(redemption, strings.ReplaceAll(a.read(redemption), "\n", "\r\n"))
	a.denies(a.call(a.edit(a.project, redemption, guardLine, "")), "redeem-once")
	a.denies(a.call("MultiEdit", fields{"file_path": redemption, "edits": []fields{
		{"old_string": guardLine, "new_string": "//gone\n"}, {"old_string": "//gone\n", "new_string": ""}}}), "redeem-once")
	a.says(a.call(a.edit(a.project, redemption, "no such text", "")), a.note, "did NOT check")
	a.git("checkout", ".")

	// The first half of an extraction or of a rename goes through.
	a.says(a.call(a.edit(a.project, redemption, guardLine, "ensureOnce(idempotencyKey);\n")), a.note, "blocked[redeem-once]")
	if reply := a.call(a.edit(a.project, redemption, "String idempotencyKey)", "String key)")); strings.Contains(reply, `"deny"`) {
		t.Fatal(reply)
	}

	link := filepath.Join(a.home, "link")
	a.check(os.Symlink(a.dir, link))
	codex := agent{a.project, dialects[1]}
	_, patch := codex.edit(a.project, strings.TrimPrefix(redemption, "coupon-core/"), guardLine, "")
	codex.denies(codex.send(a.before, fields{"cwd": link + "/coupon-core", "tool_name": "apply_patch", "tool_input": patch}), "redeem-once")

	unknown := fields{"command": `rm -r "$(cat list)"`}
	a.says(a.call(a.shell, unknown), "hookSpecificOutput.permissionDecision", "ask")
	codex.denies(codex.call(a.shell, unknown), "ASK")

	// Cursor also runs Claude Code's hooks: they answer in its format, unless it has its own.
	borrowed := fields{"cursor_version": "3.0", "tool_name": "Shell", "tool_input": fields{"command": "git push -f"}}
	a.says(a.send("preToolUse", borrowed), "permission", "deny")
	a.run("", "bizguard", "connect", "cursor")
	a.silent(a.send("preToolUse", borrowed))

	for _, input := range []string{"", "{", "{}", `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {}}`} {
		cmd := a.command("bizguard", "hook", "claude-code")
		cmd.Stdin = strings.NewReader(input)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte("nothing was checked")) {
			t.Errorf("%q: exit %d, %s", input, cmd.ProcessState.ExitCode(), out)
		}
	}
}
