package replay

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"bizguard/decide"
	"bizguard/ingest/source"
	"bizguard/internal/lists"
	"bizguard/internal/problem"
	"bizguard/policy"
)

const (
	bundleFormat = 1
	maxBundle    = 1 << 30
)

// State is a base with a change to it, in memory.
type State struct {
	// Hashes lists every file of the base, and Contents holds those that are read.
	Hashes   map[string]string `json:"hashes"`
	Contents map[string][]byte `json:"contents"`
	Edits    []Edit            `json:"edits"`
}

// Change returns the state as a change to judge.
func (s State) Change() source.Change {
	change := source.Change{Before: frozen{&s}}
	for _, e := range s.Edits {
		// JSON drops empty content.
		if e.OldHash != "" {
			e.Old = lists.OrEmpty(e.Old)
		}
		if e.NewHash != "" {
			e.New = lists.OrEmpty(e.New)
		}
		change.Edits = append(change.Edits, e.Edit)
	}
	return change
}

// Withheld returns the edited files that were not kept as they were.
func (s State) Withheld() []string {
	paths := []string{}
	for _, e := range s.Edits {
		if e.OldHash != "" && e.OldHash != source.Hash(e.Old) || e.NewHash != "" && e.NewHash != source.Hash(e.New) {
			paths = append(paths, e.Path())
		}
	}
	return paths
}

type frozen struct{ *State }

func (t frozen) ID() string { return fmt.Sprintf("replay-%p", t.State) }

func (t frozen) Files() (files []source.File, _ error) {
	for _, path := range slices.Sorted(maps.Keys(t.Hashes)) {
		files = append(files, source.File{Path: path, Hash: t.Hashes[path]})
	}
	return files, nil
}

func (t frozen) Read(paths []string, each func(string, []byte) error) error {
	for _, path := range paths {
		if content, ok := t.Contents[path]; ok {
			if err := each(path, lists.OrEmpty(content)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Bundle is a decision with all that it was made from.
type Bundle struct {
	Format   int             `json:"format"`
	Engine   string          `json:"engine"`
	Decision decide.Decision `json:"decision"`
	Grounds  decide.Grounds  `json:"grounds"`
	Setting  Setting         `json:"setting"`
	State    State           `json:"state"`
}

// Bundle restores the inputs of a decision.
func (s Store) Bundle(ctx context.Context, b Bundle, in *Inputs, root source.Tree) (_ Bundle, err error) {
	b.Format, b.Setting = bundleFormat, in.Setting
	b.State, err = s.Restore(ctx, in, root, analysed)
	return b, err
}

// Write writes the bundle as JSON, compressed with gzip.
func (b Bundle) Write(w io.Writer) error {
	compressed := gzip.NewWriter(w)
	if err := json.NewEncoder(compressed).Encode(b); err != nil {
		return err
	}
	return compressed.Close()
}

// ReadBundle reads what Write wrote.
func ReadBundle(r io.Reader) (b Bundle, err error) {
	compressed, err := gzip.NewReader(r)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(compressed, maxBundle)).Decode(&b)
	}
	if err == nil && b.Format != bundleFormat {
		err = fmt.Errorf("its format is %d, and this BizGuard reads %d", b.Format, bundleFormat)
	}
	if err != nil {
		return b, problem.Problem{Code: "INVALID_BUNDLE", Message: "the file is not a whole bundle of at most 1 GiB: " + err.Error(),
			Remedy: "Make one with `bizguard replay FINGERPRINT --export FILE`."}
	}
	return b, nil
}

// Outcome is a decision that was made again.
type Outcome struct {
	Decision decide.Decision `json:"decision"`
	// Differences names the fields that are not as recorded.
	Differences []string       `json:"differences"`
	Recorded    policy.Verdict `json:"recorded"`
	// RecordedBy is the version that made the record. Another one gives another fingerprint, which then counts as no difference.
	RecordedBy string `json:"recorded_by"`
	// Withheld lists the edited files that were kept without their credentials. Their digests, and
	// the findings of secrets in them, are taken from the record.
	Withheld []string `json:"withheld"`
}

// Compare decides on a fresh analysis of the bundle's change, and sets that beside the record.
func (b Bundle) Compare(fresh decide.Analysis, engine string) Outcome {
	o := Outcome{Differences: []string{}, Recorded: b.Decision.Decision, RecordedBy: b.Engine, Withheld: b.State.Withheld()}
	if len(o.Withheld) > 0 {
		secret := func(f policy.Finding) bool {
			return strings.HasPrefix(f.Rule, "secret/") && slices.Contains(o.Withheld, f.File)
		}
		recorded := slices.DeleteFunc(b.Decision.Analysis(b.Grounds).Findings, func(f policy.Finding) bool { return !secret(f) })
		fresh.Edits, fresh.Content, fresh.Findings = b.Grounds.Edits, b.Grounds.Content, append(slices.DeleteFunc(fresh.Findings, secret), recorded...)
		decide.SortFindings(fresh.Findings)
	}
	o.Decision = decide.DecideWith(fresh, b.Decision.Recorded)
	was, is := fields(b.Decision), fields(o.Decision)
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if string(was[name]) != string(is[name]) && (name != "fingerprint" || engine == b.Engine) {
			o.Differences = append(o.Differences, name)
		}
	}
	return o
}

// fields passes through JSON twice, so that text which is not UTF-8 compares as it was stored.
func fields(d decide.Decision) (byName map[string]json.RawMessage) {
	var stored decide.Decision
	encoded, _ := json.Marshal(d) // plain data
	_ = json.Unmarshal(encoded, &stored)
	encoded, _ = json.Marshal(stored)
	_ = json.Unmarshal(encoded, &byName)
	return byName
}
