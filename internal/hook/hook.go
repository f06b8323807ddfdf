// Package hook answers a coding agent's host: it guards commands, judges edits before they are written, and judges
// the whole of a session's work when the agent stops. A harmless command opens no store and starts no process.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bizguard/guard"
	"bizguard/internal/app"
	"bizguard/internal/host"
)

// Options configures Answer.
type Options struct {
	// App holds the stores to use. If its Dir is set, that is the workspace, wherever the agent is.
	App app.Options
	// Program is this executable, which is started again to index a workspace.
	Program string
}

// How long an analysis is waited for. With the guard's copying, each stays within host.Timeout.
const (
	writePatience = 15 * time.Second
	stopPatience  = 50 * time.Second
)

type call struct {
	Options
	host.Event
	session session
	guard   *guard.Guard
}

// Answer returns the reply to an event. A failure is part of the reply.
func Answer(ctx context.Context, e host.Event, o Options) (reply host.Reply) {
	if e.Kind == host.Other || e.Borrowed && connected(e) {
		return reply
	}
	c := &call{Options: o, Event: e}
	var err error
	if c.guard, err = guard.Open(existing(e.Dir)); err == nil {
		c.guard.Actor = e.Host.Name
		c.session, err = sessionOf(e.Host.Name, cmp.Or(e.Session, c.guard.Root))
	}
	if err != nil {
		// Without the guard no restore point can be made.
		message := fmt.Sprintf("BizGuard cannot run, so nothing is checked or kept: %v. Tell the user; `bizguard doctor` finds the cause.", err)
		if e.Kind == host.Before {
			return host.Reply{Refuse: true, Model: message}
		}
		return host.Reply{User: message}
	}
	switch e.Kind {
	case host.Start:
		return c.start()
	case host.After:
		return host.Reply{Model: paragraphs(c.session.takeNotes()...)}
	case host.Stop:
		return c.stop(ctx)
	}
	return c.deliver(c.before(ctx))
}

// connected reports whether a host that runs another's hook also runs its own, which then does the work.
func connected(e host.Event) bool {
	setup, err := host.NewSetup(e.Dir)
	return err == nil && e.Host.Connected(setup)
}

// existing returns the nearest folder that exists: the agent may have deleted its own, or be about to make one.
func existing(dir string) string {
	for {
		if info, err := os.Stat(dir); err == nil && info.IsDir() || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// deliver holds a note back for a host that only takes it after the call.
func (c *call) deliver(r host.Reply) host.Reply {
	if c.Host.Notes == host.AfterCall && !r.Refuse && r.Model != "" {
		if err := c.session.hold(r.Model); err != nil {
			r.User = r.Model
		}
		if !r.Ask {
			r.Model = ""
		}
	}
	return r
}

// enter returns the workspace that judges the folder which a guard was opened on, or "" if none does. It remembers how a
// workspace stands when it is first met. Only the session's first may be a folder outside any repository.
func (c *call) enter(g *guard.Guard) (string, error) {
	if root, met := c.session.rootOf(g.Root); met {
		return root, nil
	}
	first := len(c.session.list(markFile)) == 0
	if first && c.App.Dir != "" {
		if err := c.session.begin(c.App.Dir); err != nil {
			return "", err
		}
		return c.enter(g)
	}
	if _, err := os.Lstat(filepath.Join(g.Root, ".git")); err != nil && (!first || g != c.guard || g.Root == g.Home || g.Root == "/") {
		for dir := g.Root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if root, met := c.session.rootOf(dir); met {
				return root, nil
			}
		}
		return "", nil
	}
	if err := c.session.begin(g.Root); err != nil {
		return "", err
	}
	root, _ := c.session.rootOf(g.Root)
	return root, nil
}

// start marks the beginning, and has the index ready before the first edit.
func (c *call) start() host.Reply {
	c.session.expireOthers()
	root, err := c.enter(c.guard)
	if err == nil && root != "" {
		err = c.indexInBackground(root)
	}
	if err == nil {
		return host.Reply{}
	}
	message := unchecked("this workspace", err)
	return host.Reply{Model: message, User: message}
}

func unchecked(what string, cause error) string {
	return fmt.Sprintf("BizGuard did NOT check %s: %v. Run `bizguard check` before relying on the work.", what, cause)
}
