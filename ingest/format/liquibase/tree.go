package liquibase

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"bizguard/ingest/format/xmlnode"
	"bizguard/ingest/format/yamlnode"
)

// asElement gives YAML the shape that the same changelog has in XML: scalars become attributes,
// and lists such as "changes" and "columns" give up their items to the element around them.
func asElement(name string, line int, value *yamlnode.Node) *xmlnode.Node {
	element := &xmlnode.Node{Name: name, Line: line}
	if value.Text() != "" {
		element.Children = []*xmlnode.Node{{Text: value.Value, Line: line}}
	}
	fields := slices.Clone(value.Pairs())
	for _, item := range value.List() {
		fields = append(fields, item.Pairs()...)
	}
	for _, field := range fields {
		switch {
		case field.Key == "changes" || field.Key == "columns":
			element.Children = append(element.Children, asElement("", line, field.Value).Children...)
		case field.Value.Kind == yamlnode.Scalar && field.Key != "sql" && field.Key != "where" && !isAside(field.Key):
			element.Attributes = append(element.Attributes, xml.Attr{Name: xml.Name{Local: field.Key}, Value: field.Value.Value})
		case field.Key == "sql" && name == "sql":
			element.Children = append(element.Children, &xmlnode.Node{Text: field.Value.Text(), Line: field.Line})
		default:
			element.Children = append(element.Children, asElement(field.Key, field.Line, field.Value))
		}
	}
	return element
}

// isAside reports whether an element of a change set is none of its changes.
func isAside(name string) bool {
	return name == "comment" || name == "rollback" || name == "preConditions" || name == "validCheckSum"
}

func flag(n *xmlnode.Node, name string) bool { return strings.EqualFold(n.Attribute(name), "true") }

func include(n *xmlnode.Node) Include {
	return Include{Path: cmp.Or(n.Attribute("file"), n.Attribute("path")), Relative: flag(n, "relativeToChangelogFile"),
		Folder: n.Name == "includeAll"}
}

func (r *reading) changelog(root *xmlnode.Node) {
	for _, child := range root.Children {
		switch child.Name {
		case "property":
			if _, defined := r.properties[child.Attribute("name")]; !defined {
				r.properties[child.Attribute("name")] = child.Attribute("value")
			}
		case "include", "includeAll":
			r.Entries = append(r.Entries, Entry{Line: child.Line, Includes: []Include{include(child)}})
		case "changeSet":
			r.Entries = append(r.Entries, r.changeSet(child))
		}
	}
}

func (r *reading) changeSet(n *xmlnode.Node) Entry {
	set := Entry{ID: n.Attribute("author") + ":" + n.Attribute("id"), Line: n.Line, Editable: flag(n, "runOnChange") || flag(n, "runAlways")}
	digest := xxhash.New()
	for _, change := range n.Children {
		switch {
		case isAside(change.Name):
			set.Editable = set.Editable || change.Name == "validCheckSum"
			continue
		case change.Name == "sqlFile":
			set.Includes = append(set.Includes, include(change))
		default:
			set.Operations = append(set.Operations, r.change(change)...)
		}
		hash(digest, change)
	}
	set.Checksum = strconv.FormatUint(digest.Sum64(), 16)
	return set
}

func hash(digest *xxhash.Digest, n *xmlnode.Node) {
	if isAside(n.Name) {
		return
	}
	for field := range strings.FieldsSeq(n.Text) {
		_, _ = digest.WriteString(field)
	}
	if n.Name == "" {
		return
	}
	var attributes uint64 // a sum, since their order means nothing
	for _, attribute := range n.Attributes {
		attributes += xxhash.Sum64String(attribute.Name.Local + "=" + attribute.Value)
	}
	_, _ = digest.WriteString("<" + n.Name + strconv.FormatUint(attributes, 16))
	for _, child := range n.Children {
		hash(digest, child)
	}
	_, _ = digest.WriteString(">")
}
