package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/data"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
	"bizguard/policy"
)

// write is an UPDATE or a DELETE where its SQL stands: on a declared method, or at a call.
type write struct {
	member     string
	tableID    string
	verb       string
	columns    []string
	conditions []sql.Condition
	file       string
	line       int
}

func (w write) table() string { return w.tableID[strings.LastIndexByte(w.tableID, '/')+1:] }

func writesIn(p *link.Program, path string) []write {
	var writes []write
	edges := p.State().PartOf(path).Edges
	for _, e := range edges {
		if e.Type != graphdb.Writes || e.Detail == string(sql.Insert) || strings.Contains(e.To, "#") {
			continue
		}
		m := p.Member(e.From)
		a := data.Declared(m)
		if e.Site != 0 {
			a = data.At(m.Body(), m.Body().Node(e.Site))
		}
		if a == nil || !a.Written || e.Site != 0 && m.Body().Target(m.Body().Node(e.Site)).InWorkspace() {
			continue
		}
		w := write{member: e.From, tableID: e.To, verb: e.Detail, file: a.File, line: e.Line}
		w.conditions = a.Conditions(w.table())
		for _, other := range edges {
			if other.Type == graphdb.Writes && other.From == e.From && other.Site == e.Site && strings.HasPrefix(other.To, e.To+"#") {
				w.columns = append(w.columns, other.To)
			}
		}
		slices.Sort(w.columns)
		writes = append(writes, w)
	}
	return writes
}

func checkConditions(in *policy.Input) []policy.Finding {
	paths := slices.Clone(in.Relinked)
	for _, edit := range in.Edits {
		paths = append(paths, edit.OldPath, edit.NewPath)
		paths = append(paths, usersOfConstants(in.After, edit.NewPath)...)
	}
	slices.Sort(paths)
	var was, is []write
	for _, path := range slices.Compact(paths) {
		was, is = append(was, writesIn(in.Before, path)...), append(is, writesIn(in.After, path)...)
	}

	keeps := func(old, now write) bool { return len(data.Lost(old.conditions, now.conditions)) == 0 }
	stays := func(old, now write) bool { return in.Code.NewID(old.member) == now.member }
	alike := func(old, now write) bool { return old.verb == now.verb && slices.Equal(old.columns, now.columns) }
	var found findings
	// Each write is paired with its likeliest successor, and so one that is unchanged never stands in for another.
	for _, pairs := range []func(old, now write) bool{
		func(old, now write) bool {
			return stays(old, now) && alike(old, now) && keeps(old, now) && keeps(now, old)
		},
		func(old, now write) bool { return alike(old, now) && keeps(old, now) && keeps(now, old) },
		func(old, now write) bool { return stays(old, now) && alike(old, now) && keeps(old, now) },
		func(old, now write) bool { return stays(old, now) && alike(old, now) },
		func(old, now write) bool { return stays(old, now) && keeps(old, now) },
		stays,
		func(old, now write) bool { return alike(old, now) && keeps(old, now) },
		func(old, now write) bool {
			return alike(old, now) && (old.columns != nil || len(data.Lost(old.conditions, now.conditions)) < len(old.conditions))
		},
	} {
		was = slices.DeleteFunc(was, func(old write) bool {
			at := slices.IndexFunc(is, func(now write) bool { return now.table() == old.table() && pairs(old, now) })
			if at >= 0 {
				for _, c := range data.Lost(old.conditions, is[at].conditions) {
					found.add(lostCondition(in, old, is[at], c))
				}
				is = slices.Delete(is, at, at+1)
			}
			return at >= 0
		})
	}
	return found
}

// usersOfConstants lists the files that read a file's string constants, since an edit of SQL may leave their edges as they were.
func usersOfConstants(p *link.Program, path string) []string {
	var paths []string
	if f := p.File(path); f != nil && !f.Test {
		for _, m := range f.Members() {
			if !m.IsField() || m.Decl.Code.Absent() || !m.Type().Is("String") {
				continue
			}
			for _, e := range p.EdgesTo(m.ID()) {
				if e.Type == graphdb.ReadsField {
					paths = append(paths, e.File)
				}
			}
		}
	}
	return paths
}

func lostCondition(in *policy.Input, old, now write, c sql.Condition) policy.Finding {
	m := in.After.Member(now.member)
	f := policy.Finding{Rule: ruleWhere, File: now.file, Line: now.line, Subject: fmt.Sprintf("%s %s for write %s", now.member, c.Text, now.tableID),
		Message:  fmt.Sprintf("the %s of %s in %s loses its condition `%s`", now.verb, now.table(), m, c.Text),
		Evidence: []policy.Evidence{{File: old.file, Line: cmp.Or(c.Line, old.line), Note: "the condition, before the change", Before: true}},
		Remedy:   "Restore the condition, or ask for approval if the statement may now touch those rows."}
	if slices.ContainsFunc(now.conditions, func(other sql.Condition) bool { return other.Text == c.Text }) {
		f.Message += " on some paths"
	}
	for _, e := range in.After.EdgesTo(now.member) {
		if e.Type == graphdb.Calls && !link.IsTestPath(e.File) && len(f.Evidence) <= shownPerService {
			f.Evidence = append(f.Evidence, policy.Evidence{File: e.File, Line: e.Line, Note: "calls " + m.String()})
		}
	}
	return f
}
