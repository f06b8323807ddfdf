package decide

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bizguard/ingest"
	"bizguard/ingest/patch"
	"bizguard/ingest/source"
	"bizguard/policy"
	"bizguard/query"
)

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// Short abbreviates a change id or a fingerprint.
func Short(id string) string {
	id = strings.TrimPrefix(id, "sha256:")
	return id[:min(len(id), 12)]
}

func findingID(f policy.Finding) string {
	return Short(digest(f.Rule, f.File, f.Subject, strings.Join(f.Breaks, ",")))
}

// resultDigest adds to a tree's digest what a tree does not hold.
func resultDigest(tree string, edits []source.Edit) string {
	parts := []string{tree}
	for _, e := range edits {
		if e.Opaque != "" || e.NewMode != "" {
			parts = append(parts, e.Path(), e.Opaque, e.NewMode, source.Hash(e.New))
		}
	}
	return digest(parts...)
}

// Within binds test evidence to the edits and to the bases of the repositories that they touch, so that
// it outlives another repository's commit.
func (g *Grounds) Within(bases []string) { g.Result = digest(append(distinct(bases), g.Edits)...) }

func editsDigest(edits []source.Edit) string {
	var parts []string
	for _, e := range edits {
		parts = append(parts, e.OldPath, e.NewPath, e.OldMode, e.NewMode, e.Opaque, source.Hash(e.New), strconv.FormatBool(e.Ignored))
	}
	return digest(parts...)
}

// contentDigest covers the removed and added lines. Where they stand is told by the members that
// they leave behind or, outside program source, by the line above them; never by a line number.
func contentDigest(edits []source.Edit, changed []query.Symbol) string {
	var parts []string
	for _, e := range edits {
		parts = append(parts, e.OldPath, e.NewPath, e.NewMode, e.Opaque)
		was, is := slices.Collect(bytes.Lines(e.Old)), slices.Collect(bytes.Lines(e.New))
		for _, hunk := range patch.Hunks(e.Old, e.New) {
			if hunk.New.Start > 1 && !ingest.IsSource(e.Path()) {
				hunk.New.Start--
			}
			parts = append(parts, joined(was, hunk.Old), joined(is, hunk.New))
		}
	}
	for _, symbol := range changed {
		if symbol.Digest != 0 {
			parts = append(parts, symbol.ID, strconv.FormatUint(symbol.Digest, 16))
		}
	}
	return digest(parts...)
}

func joined(lines [][]byte, r patch.Range) string {
	text := bytes.Join(lines[min(r.Start-1, len(lines)):min(r.End-1, len(lines))], nil)
	return string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}
