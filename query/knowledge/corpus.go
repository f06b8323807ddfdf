package knowledge

import (
	"path"
	"slices"
	"strings"
	"time"

	"bizguard/ingest/governance"
	"bizguard/ingest/source"
	"bizguard/internal/problem"
	"bizguard/query/knowledge/lexical"
	"bizguard/query/knowledge/vectors"
)

// MaxDocumentSize is the size in bytes past which a document is left out.
const MaxDocumentSize = 1 << 20

// Passage is the unit of search: a section of a document, or a part of a long one.
type Passage struct {
	*Document
	section
	id    string
	terms lexical.Bag
}

// context is the title and headings that a passage stands under.
func (p *Passage) context() string {
	return strings.Join(slices.Compact(append([]string{p.Title}, p.headings...)), ": ")
}

// embeddable is what the model reads.
func (p *Passage) embeddable() string { return p.context() + "\n" + p.text }

// Corpus is all the documents of a tree. It never changes.
type Corpus struct {
	Passages []*Passage
	// Problems names the documents that are left out. Their roles are unknown, so it is not for callers of a search.
	Problems problem.List
}

// Documents counts those that have a passage.
func (c *Corpus) Documents() int {
	return len(slices.CompactFunc(slices.Clone(c.Passages), func(a, b *Passage) bool { return a.Document == b.Document }))
}

// Linked reports whether any of the passages links a rule or a symbol, without which the graph lifts nothing.
func Linked(passages []*Passage) bool {
	return slices.ContainsFunc(passages, func(p *Passage) bool { return len(p.Rules)+len(p.Symbols) > 0 })
}

// Wants reports whether a path is Markdown in .bizguard/knowledge, or in a folder of decision records or post-mortems.
func Wants(file string) bool {
	if extension := strings.ToLower(path.Ext(file)); extension != ".md" && extension != ".markdown" {
		return false
	}
	if _, inside, ok := governance.Split(file); ok {
		return strings.HasPrefix(inside, "knowledge/")
	}
	folders := strings.Split(strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(path.Dir(file))), "/")
	if slices.Contains(folders, "nodemodules") || strings.HasSuffix(strings.ToLower(file), "template.md") {
		return false
	}
	known := []string{"adr", "decision", "decisionrecord", "decisionlog", "architecturedecision", "architecturedecisionrecord", "postmortem", "incident"}
	return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(known, strings.TrimSuffix(folder, "s")) })
}

// Load reads the documents of a tree. Mask takes out of their text what must be neither shown nor sent to a model.
func Load(tree source.Tree, mask func(text string) string) (*Corpus, error) {
	files, err := tree.Files()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, file := range files {
		if Wants(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	corpus := &Corpus{}
	if len(paths) == 0 {
		return corpus, nil
	}
	var analyzer lexical.Analyzer
	return corpus, tree.Read(paths, func(file string, content []byte) error {
		if len(content) > MaxDocumentSize {
			corpus.Problems = append(corpus.Problems, (&Document{File: file}).fault(1, "the document is larger than %d bytes", MaxDocumentSize))
			return nil
		}
		passages, problems := parse(file, content, mask)
		for i, p := range passages {
			p.id = vectors.NewID(p.embeddable(), p.Roles, p.Scopes)
			texts := []string{p.context(), p.text}
			if i == 0 {
				texts = slices.Concat(texts, []string{p.ID}, p.Rules, p.Symbols)
			}
			p.terms = analyzer.Bag(texts...)
		}
		corpus.Passages, corpus.Problems = append(corpus.Passages, passages...), append(corpus.Problems, problems...)
		return nil
	})
}

// Filter says which documents a search may see.
type Filter struct {
	// Roles are the caller's. A document that names roles needs one of them.
	Roles []string
	// Scopes and Revision, where given, leave out the documents that name only others.
	Scopes   []string
	Revision string
	// Retired also admits documents that are drafts, superseded or expired at Now.
	Retired bool
	Now     time.Time
}

// Visible returns the passages that pass a filter.
func (c *Corpus) Visible(f Filter) []*Passage {
	access := f.access()
	var visible []*Passage
	for _, p := range c.Passages {
		if access.Admits(p.Roles, p.Scopes) && (f.Retired || p.inForce(f.Now)) &&
			(f.Revision == "" || len(p.Revisions) == 0 || slices.ContainsFunc(p.Revisions, f.isRevision)) {
			visible = append(visible, p)
		}
	}
	return visible
}

func (f Filter) access() vectors.Query {
	return vectors.Query{Roles: Names(f.Roles...), Scopes: Names(f.Scopes...)}
}

// isRevision also lets a commit's id be abbreviated, on either side.
func (f Filter) isRevision(revision string) bool {
	const shortestID = 7
	short, long := min(revision, f.Revision), max(revision, f.Revision)
	return short == long || len(short) >= shortestID && strings.HasPrefix(long, short) && strings.Trim(long, "0123456789abcdef") == ""
}
