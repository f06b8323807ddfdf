package schema

import (
	"fmt"
	"slices"

	"bizguard/ingest/extract/data"
	"bizguard/ingest/format/sql"
	"bizguard/ingest/link"
	"bizguard/policy"
)

// entitiesIn returns the entities whose mapping a file has a say in.
func entitiesIn(p *link.Program, path string) []*data.Entity {
	f := p.File(path)
	if f == nil || f.Test {
		return nil
	}
	var entities []*data.Entity
	for _, c := range f.Classes {
		classes := []*link.Class{c}
		if slices.ContainsFunc(c.Members(), func(m *link.Member) bool { return m.Annotations().Find("Version", "Column", "Indexed") != nil }) {
			classes = append(classes, c.Subtypes()...)
		}
		for _, class := range classes {
			if e := data.EntityOf(class); e != nil && !class.File.Test {
				entities = append(entities, e)
			}
		}
	}
	return entities
}

func checkEntities(in *policy.Input) []policy.Finding {
	var found findings
	var was, is []*data.Entity
	for _, edit := range in.Edits {
		was, is = append(was, entitiesIn(in.Before, edit.OldPath)...), append(is, entitiesIn(in.After, edit.NewPath)...)
	}
	for _, old := range was {
		var now *data.Entity
		if c := in.After.ClassByID(old.Class.ID()); c != nil {
			now = data.EntityOf(c)
		} else if at := slices.IndexFunc(is, func(e *data.Entity) bool { return e.Table == old.Table && in.Before.ClassByID(e.Class.ID()) == nil }); at >= 0 {
			now = is[at]
		}
		if now != nil {
			compareEntities(in, old, now, &found)
		}
	}
	return found
}

func compareEntities(in *policy.Input, old, now *data.Entity, found *findings) {
	homes := data.DatabasesOf(now)
	at := policy.Finding{File: now.Class.File.Path, Line: now.Class.Line(), Subject: data.ID(homes[0].Name, now.Table, "")}
	if version := old.Version(); version != nil && now.Version() == nil {
		f := at
		f.Rule, f.Message = ruleVersion, fmt.Sprintf("%s loses its @Version, so of two updates of %s at once the later overwrites the earlier", now.Class.Simple, now.Table)
		f.Evidence = append([]policy.Evidence{{File: version.Field.Class.File.Path, Line: version.Field.Line(), Note: "the version, before the change", Before: true}},
			usageOf(in.After, homes, now.Table, "", isWrite).evidence...)
		f.Remedy = "Restore @Version, or ask for approval if updates are now kept apart in another way."
		found.add(f)
	}
	for _, key := range old.Keys {
		if key.Columns = renamed(key.Columns, old, now); covers(now.Keys, key) {
			continue
		}
		// Where a script makes the key, the annotation only describes it.
		if !slices.ContainsFunc(data.Definitions(in.After, homes[0], now.Table), func(t *sql.Table) bool { return covers(t.Keys, key) }) {
			found.add(lostKey(at, now.Table, key, usageOf(in.After, homes, now.Table, "", isWrite)))
		}
	}
}

// renamed follows columns that are gone to the new ones that stand in their place among the properties.
func renamed(columns []string, old, now *data.Entity) []string {
	index := func(e *data.Entity, column string) int {
		return slices.IndexFunc(e.Properties, func(p data.Property) bool { return p.Column == column })
	}
	columns = slices.Clone(columns)
	for i, column := range columns {
		if at := index(old, column); at >= 0 && at < len(now.Properties) && index(now, column) < 0 && index(old, now.Properties[at].Column) < 0 {
			columns[i] = now.Properties[at].Column
		}
	}
	return columns
}
