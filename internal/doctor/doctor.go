// Package doctor checks an installation by using each of its parts. What it cannot see, it calls unverified.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"bizguard/decide"
	"bizguard/internal/app"
	"bizguard/internal/home"
	"bizguard/internal/host"
	"bizguard/internal/problem"
	"bizguard/internal/version"
	"bizguard/query/knowledge"
)

// Status is how a check came out.
type Status string

// The statuses. A Warning is about something optional that is missing or degraded.
const (
	OK         Status = "ok"
	Warning    Status = "warning"
	Unverified Status = "unverified"
	Failed     Status = "failed"
)

// Check is one thing that was looked at.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Report is all the checks. It is OK if none failed.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

func (r *Report) add(name string, status Status, detail string) {
	r.Checks, r.OK = append(r.Checks, Check{name, status, detail}), r.OK && status != Failed
}

// result adds a check that has failed if there is an error, and reports whether it passed.
func (r *Report) result(name, detail string, err error) bool {
	if err == nil {
		r.add(name, OK, detail)
		return true
	}
	cause, _ := errors.AsType[problem.Problem](err)
	r.add(name, Failed, strings.TrimSpace(err.Error()+". "+cause.Remedy))
	return false
}

// patience bounds each check that waits for another process.
const patience = 20 * time.Second

// Run checks the installation for a workspace.
func Run(ctx context.Context, options app.Options, setup host.Setup) Report {
	r := &Report{OK: true}
	r.add("bizguard", OK, version.Engine()+" at "+setup.Program)
	git, err := exec.CommandContext(ctx, "git", "--version").Output()
	r.result("git", strings.TrimSpace(string(git)), err)
	r.folder("cache folder", home.Cache)
	r.folder("state folder", home.State)
	a, err := app.Open(options)
	if err != nil {
		r.result("workspace", "", err)
		return *r
	}
	defer a.Close()
	r.add("workspace", OK, fmt.Sprintf("%s (%s)", a.Workspace.Root, a.Workspace.Kind))
	if r.journal(ctx, a, options) {
		r.index(ctx, a)
	}
	r.knowledge(ctx, a)
	r.teamServer(ctx, a)
	r.handshake(ctx, setup)
	r.hosts(setup)
	return *r
}

func (r *Report) folder(name string, find func() (string, error)) {
	dir, err := find()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(dir, "doctor"); err == nil {
			err = os.Remove(probe)
		}
	}
	r.result(name, dir+" can be written", err)
}

func (r *Report) journal(ctx context.Context, a *app.App, options app.Options) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	name := "journal"
	if options.Neo4j.URI != "" {
		name = "journal in Neo4j"
	}
	j, err := a.Journal()
	if err != nil {
		return r.result(name, "", err)
	}
	head, err := j.Verify(ctx)
	return r.result(name, fmt.Sprintf("its hash chain is whole (length %d)", head.Seq), err)
}

func (r *Report) index(ctx context.Context, a *app.App) {
	summary, err := a.Index(ctx, false)
	if err == nil && summary.Services == 0 {
		r.add("index", Warning, "no service was found: is this the right folder?")
	} else if !r.result("index", decide.Count(summary.Services, "service")+" in "+decide.Count(summary.Files, "file"), err) {
		return
	}
	count, err := app.WithState(ctx, a, nil, func(s *app.State) (int, error) {
		declared, problems, err := s.Governance()
		if err == nil && len(problems) > 0 {
			err = problems
		}
		return len(declared.Rules), err
	})
	r.result("governance", decide.Count(count, "declared rule"), err)
}

func (r *Report) knowledge(ctx context.Context, a *app.App) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status, err := a.KnowledgeStatus(ctx)
	if err == nil && len(status.Problems) > 0 {
		r.add("knowledge", Warning, "left out: "+status.Problems.Error())
	} else if !r.result("knowledge", decide.Count(status.Documents, "document")+", with vectors in the "+status.Store+" store", err) {
		return
	}
	switch {
	case status.Status != knowledge.Degraded:
		r.add("model", OK, status.Model)
	case status.Model == "":
		r.add("model", Warning, status.Reason)
		if status.Store != "embedded" {
			r.add(status.Store, Unverified, "without a model it is not used")
		}
	default:
		r.add("model and vector store", Failed, status.Reason)
	}
}

func (r *Report) teamServer(ctx context.Context, a *app.App) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	client, err := a.TeamServer()
	if err != nil {
		r.result("team server", "", err)
	} else if client != nil {
		published, err := client.Repositories(ctx)
		r.result("team server", fmt.Sprintf("%s accepts the token; repositories published: %d", client.Address, len(published)), err)
	}
}
