package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"bizguard/guard/internal/paths"
	"bizguard/guard/secrets"
	"bizguard/internal/journal"
)

// JournalKind is the kind of the guard's journal entries. Their subject is a transaction's id, if there is one.
const JournalKind = "guard"

// The events of a Record.
const (
	EventIntent    = "intent" // on the disk before anything is copied or changed
	EventDecided   = "decided"
	EventDeleted   = "deleted"
	EventRestoring = "restoring"
	EventRestored  = "restored"
	EventExpired   = "expired"
)

// Record is the body of a journal entry. It never holds a secret's value.
type Record struct {
	Event      string      `json:"event"`
	Decision   Decision    `json:"decision,omitempty"`
	Code       string      `json:"code,omitempty"`
	Action     Action      `json:"action,omitempty"`
	Command    string      `json:"command,omitempty"`
	Targets    []string    `json:"targets,omitempty"`
	Redactions []Redaction `json:"redactions,omitempty"`
}

// log opens the journal on its first entry.
type log struct {
	guard   *Guard
	journal *journal.Journal
}

func (g *Guard) log() *log { return &log{guard: g} }

func (l *log) add(transaction string, record Record) (err error) {
	const maxTargets = 200
	if l.journal == nil {
		if l.journal, err = journal.OpenWorkspace(l.guard.Root); err != nil {
			return fmt.Errorf("the journal cannot be opened: %w", err)
		}
	}
	record.Targets = record.Targets[:min(maxTargets, len(record.Targets))]
	_, err = l.journal.Append(context.Background(), journal.Draft{Kind: JournalKind, Subject: transaction, Actor: l.guard.Actor, Body: record})
	return err
}

func (l *log) close() {
	if l.journal != nil {
		l.journal.Close()
	}
}

// summary is a command as it may be stored: without secrets, and cut short.
func summary(command string) string {
	const longest = 500
	command = secrets.Mask(command)
	if len(command) > longest {
		command = command[:longest] + "..."
	}
	return strings.ToValidUTF8(command, "?")
}

// Recorded is a Record with its place in the journal.
type Recorded struct {
	Record
	Time               time.Time
	Transaction, Actor string
}

// Records returns the guard's journal entries that a filter selects. It creates no journal.
func (g *Guard) Records(filter journal.Filter) ([]Recorded, error) {
	path, err := journal.WorkspacePath(g.Root)
	if err != nil || !paths.Exists(path) {
		return nil, err
	}
	opened, err := journal.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	filter.Kinds = []string{JournalKind}
	entries, err := opened.Read(context.Background(), filter)
	records := make([]Recorded, len(entries))
	for i, entry := range entries {
		records[i] = Recorded{Time: entry.Time, Transaction: entry.Subject, Actor: entry.Actor}
		err = errors.Join(err, json.Unmarshal(entry.Body, &records[i].Record))
	}
	return records, err
}
