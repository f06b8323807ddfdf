package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bizguard/decide"
)

const (
	couponPackage   = "coupon-core/src/main/java/com/example/coupon/"
	couponResources = "coupon-core/src/main/resources/"
)

func (p project) undo() { p.git("reset", "-q", "--hard"); p.git("clean", "-fdq") }

func (p project) save(files map[string]string) {
	for name, content := range files {
		p.check(os.MkdirAll(filepath.Join(p.dir, filepath.Dir(name)), 0o700))
		p.write(name, content)
	}
}

// judge checks a diff, or without one the uncommitted work.
func (p project) judge(diff string) (d decide.Decision) {
	p.Helper()
	cmd := p.command("bizguard", "check", "--json")
	if diff != "" {
		cmd.Args = append(cmd.Args, "--diff", "-")
	}
	var out, complaint bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(diff), &out, &complaint
	p.check(cmd.Start())
	// Only a hang lasts this long.
	defer time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); json.Unmarshal(out.Bytes(), &d) != nil {
		p.Fatalf("no decision: %v: %.500s", err, &complaint)
	}
	return d
}

// gist is what two decisions on the same change must share.
func gist(d decide.Decision) string {
	var parts []string
	for _, f := range d.Findings {
		parts = append(parts, fmt.Sprint(f.Rule, ":", f.Line, f.Breaks))
	}
	for _, service := range d.Impact.Services {
		parts = append(parts, service.Name)
	}
	slices.Sort(parts)
	return fmt.Sprint(d.Decision, parts)
}
