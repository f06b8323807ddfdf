package shape

import "cmp"

// Types follows the references of one version of a contract. It is not safe for concurrent use.
type Types struct {
	lookup func(name string) *Shape
	merged map[*Shape]*Shape
}

// NewTypes wraps a look-up that gives the same shape for the same name, and nil for a name it does not know.
func NewTypes(lookup func(name string) *Shape) *Types {
	return &Types{lookup: lookup, merged: map[*Shape]*Shape{}}
}

// Schema is a shape with the means to follow its references.
type Schema struct {
	Root  *Shape
	Types *Types
}

// maxHops ends a chain of references that leads only to itself.
const maxHops = 64

// Resolve follows references and merges an AllOf, and says whether any step allows null.
// A reference that leads nowhere is returned as it is.
func (t *Types) Resolve(s *Shape) (resolved *Shape, nullable bool) {
	if s == nil {
		return &Shape{Kind: Any}, false
	}
	for range maxHops {
		nullable = nullable || s.Nullable
		var next *Shape
		switch {
		case t == nil:
		case s.Kind == Ref:
			next = t.lookup(s.Name)
		case s.Kind == AllOf && len(s.Parts) == 1:
			next = s.Parts[0]
		case s.Kind == AllOf:
			next = t.merge(s)
		}
		if next == nil {
			break
		}
		s = next
	}
	return s, nullable
}

func (t *Types) merge(all *Shape) *Shape {
	if merged, ok := t.merged[all]; ok {
		return merged
	}
	merged := &Shape{Kind: Any, Name: all.Name, Place: all.Place}
	t.merged[all] = merged
	places := map[string]int{}
	for _, part := range all.Parts {
		part, nullable := t.Resolve(part)
		if part == merged {
			continue
		}
		if part.Kind == Ref {
			merged.Open = true
			continue
		}
		if merged.Kind == Any || part.Kind == Enum {
			merged.Kind, merged.Elem, merged.Parts, merged.Values = part.Kind, part.Elem, part.Parts, part.Values
		}
		merged.Format, merged.Pattern = cmp.Or(merged.Format, part.Format), cmp.Or(merged.Pattern, part.Pattern)
		merged.Nullable, merged.Strict = merged.Nullable || nullable, merged.Strict || part.Strict
		if part.Min != nil && (merged.Min == nil || *part.Min > *merged.Min) {
			merged.Min = part.Min
		}
		if part.Max != nil && (merged.Max == nil || *part.Max < *merged.Max) {
			merged.Max = part.Max
		}
		for _, field := range part.Fields {
			merged.add(field, places)
		}
	}
	return merged
}

// add joins a field with one of the same name: one piece may declare it, and another require it.
func (s *Shape) add(field Field, places map[string]int) {
	at, known := places[field.Name]
	if !known {
		places[field.Name] = len(s.Fields)
		s.Fields = append(s.Fields, field)
		return
	}
	required := field.Required || s.Fields[at].Required
	if field.Shape != nil && field.Shape.Kind != Any {
		s.Fields[at] = field
	}
	s.Fields[at].Required = required
}
