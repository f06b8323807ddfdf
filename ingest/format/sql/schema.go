package sql

import (
	"slices"
	"strings"
)

// Schema is the tables of one database by name, as a series of operations leaves them.
type Schema map[string]*Table

// Table is the state of a table or a view.
type Table struct {
	Name    string
	File    string
	Line    int
	Columns []Column
	Keys    []Key
	// Partial marks one whose definition was not seen, so that it may have more columns and keys.
	Partial bool
}

// Column finds a column, or gives nil, as it does for a nil table.
func (t *Table) Column(name string) *Column {
	if t != nil {
		for i := range t.Columns {
			if t.Columns[i].Name == name {
				return &t.Columns[i]
			}
		}
	}
	return nil
}

// Apply folds in one operation of the given file. What it alters without a known definition is taken to exist.
func (s Schema) Apply(file string, o Operation) {
	switch o.Kind {
	case CreateTable, CreateView:
		s.create(file, o)
	case DropTable:
		delete(s, o.Table)
	case RenameTable:
		if o.Table != "" && o.NewName != "" {
			table := s.assume(file, o)
			delete(s, o.Table)
			table.Name, s[o.NewName] = o.NewName, table
		}
	case DropKey, RenameKey:
		for _, table := range s {
			if at := table.FindKey(o); at >= 0 && o.Kind == DropKey {
				table.Keys = slices.Delete(table.Keys, at, at+1)
			} else if at >= 0 {
				table.Keys[at].Name = o.NewName
			}
		}
	case AddColumn, DropColumn, RenameColumn, Redefine, SetType, SetNotNull, SetDefault, AddKey:
		if o.Table != "" {
			s.assume(file, o).alter(file, o)
		}
	}
}

func (s Schema) assume(file string, o Operation) *Table {
	if s[o.Table] == nil {
		s[o.Table] = &Table{Name: o.Table, File: file, Line: o.Line, Partial: true}
	}
	return s[o.Table]
}

func (s Schema) create(file string, o Operation) {
	if o.Table == "" || o.IfAbsent && s[o.Table] != nil && !s[o.Table].Partial {
		return
	}
	table := &Table{Name: o.Table, File: file, Line: o.Line, Partial: len(o.Columns) == 0}
	if model := s[o.Name]; model != nil {
		table.Columns, table.Keys, table.Partial = slices.Clone(model.Columns), slices.Clone(model.Keys), model.Partial
	}
	for _, column := range o.Columns {
		column.File = file
		table.Columns = append(table.Columns, column)
	}
	table.addKeys(file, o.Keys)
	s[o.Table] = table
}

func (t *Table) alter(file string, o Operation) {
	switch o.Kind {
	case AddKey:
		t.addKeys(file, o.Keys)
	case DropColumn:
		t.Columns = slices.DeleteFunc(t.Columns, func(c Column) bool { return c.Name == o.Name })
		t.Keys = slices.DeleteFunc(t.Keys, func(k Key) bool { return slices.Contains(k.Columns, o.Name) })
	case RenameColumn:
		if t.Column(o.Name) == nil && t.Column(o.NewName) != nil {
			return // the same step, written again for another kind of server
		}
		t.assume(file, o.Name, o.Line).Name = o.NewName
		for i, key := range t.Keys {
			if at := slices.Index(key.Columns, o.Name); at >= 0 {
				t.Keys[i].Columns = slices.Replace(slices.Clone(key.Columns), at, at+1, o.NewName)
			}
		}
	case AddColumn, Redefine:
		if !o.IfAbsent || t.Column(o.Column.Name) == nil {
			o.Column.File = file
			*t.assume(file, o.Column.Name, o.Line) = o.Column
		}
	case SetType:
		t.assume(file, o.Column.Name, o.Line).Type = o.Column.Type
	case SetNotNull:
		t.assume(file, o.Column.Name, o.Line).NotNull = o.Column.NotNull
	case SetDefault:
		t.assume(file, o.Column.Name, o.Line).Default = o.Column.Default
	}
}

func (t *Table) assume(file, name string, line int) *Column {
	if t.Column(name) == nil {
		t.Columns = append(t.Columns, Column{Name: name, File: file, Line: line})
	}
	return t.Column(name)
}

// addKeys names a key that has no name as PostgreSQL would.
func (t *Table) addKeys(file string, keys []Key) {
	for _, key := range keys {
		if key.File = file; key.Name == "" && key.Primary {
			key.Name = t.Name + "_pkey"
		} else if key.Name == "" {
			key.Name = t.Name + "_" + strings.Join(key.Columns, "_") + "_key"
		}
		t.Keys = append(slices.DeleteFunc(t.Keys, func(k Key) bool { return k.Name == key.Name }), key)
		for _, name := range key.Columns {
			if column := t.Column(name); column != nil && key.Primary {
				column.NotNull = true
			}
		}
	}
}

// FindKey gives the index of the key of this table that a DropKey or RenameKey means, or -1.
func (t *Table) FindKey(o Operation) int {
	if o.Table != "" && o.Table != t.Name {
		return -1
	}
	return slices.IndexFunc(t.Keys, func(key Key) bool {
		if len(o.Keys) > 0 && (o.Keys[0].Primary && key.Primary || slices.Equal(o.Keys[0].Columns, key.Columns)) {
			return true
		}
		// MySQL names a key for its first column, and the primary key PRIMARY.
		unnamed := len(key.Columns) > 0 && strings.HasSuffix(key.Name, "_"+strings.Join(key.Columns, "_")+"_key")
		return key.Name == o.Name || o.Table != "" && (unnamed && key.Columns[0] == o.Name || key.Primary && o.Name == "primary")
	})
}
