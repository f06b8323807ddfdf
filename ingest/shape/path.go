package shape

import "strings"

// At returns the field at a mismatch's path and the object that holds it. Where only the last step
// leads nowhere, the field is nil and the holder is not.
func (s Schema) At(path string) (field *Field, holder *Shape) {
	return s.Types.at(s.Root, path, 0)
}

func (t *Types) at(s *Shape, path string, choices int) (field *Field, holder *Shape) {
	s, _ = t.Resolve(s)
	path = strings.TrimPrefix(path, ".")
	switch {
	case s.Kind == OneOf && choices < maxChoices:
		for _, part := range s.Parts {
			found, in := t.at(part, path, choices+1)
			if found != nil {
				return found, in
			} else if holder == nil {
				holder = in
			}
		}
	case s.Elem != nil && (strings.HasPrefix(path, "[]") || strings.HasPrefix(path, "{}")):
		return t.at(s.Elem, path[2:], 0)
	case s.Kind == Object:
		for i := range s.Fields {
			if f := &s.Fields[i]; f.Name != "" && Under(path, f.Name) {
				if rest := path[len(f.Name):]; strings.Trim(rest, "[]{}") != "" {
					return t.at(f.Shape, rest, 0)
				}
				return f, s
			}
		}
		if s.Format == Parameters || !strings.ContainsAny(path, ".[{") {
			return nil, s
		}
	}
	return nil, holder
}

// maxChoices ends a choice that has itself among its parts.
const maxChoices = 4

// Under reports whether a path is prefix, or leads through it. Every path is under the empty one.
func Under(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (prefix == "" || rest == "" || strings.ContainsAny(rest[:1], ".[{"))
}

// ShapeAt returns the resolved shape at a path, or that of its items if it is a collection. It is nil if there is none.
func (s Schema) ShapeAt(path string) *Shape {
	found := s.Root
	if strings.Trim(path, "[]{}") != "" {
		field, _ := s.At(path)
		if field == nil {
			return nil
		}
		found = field.Shape
	}
	for range maxChoices {
		if found, _ = s.Types.Resolve(found); found.Elem == nil {
			break
		}
		found = found.Elem
	}
	return found
}
