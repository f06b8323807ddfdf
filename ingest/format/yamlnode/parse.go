package yamlnode

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"bizguard/internal/problem"
)

// A document past either limit is refused, so a walk over a tree needs no guard of its own.
const (
	MaxDepth = 200
	// MaxAliased is how many nodes the aliases of one file may stand for.
	MaxAliased = 200_000
)

// Parse gives the documents of a file that are not empty. A fault costs only the document that holds it.
func Parse(path string, text []byte) ([]*Node, []problem.Problem) {
	var documents []*Node
	var problems []problem.Problem
	c := converter{}
	for _, part := range split(text) {
		c.offset, c.anchors = part.offset, map[*yaml.Node]*converted{}
		document, fault := c.document(part.text)
		if fault != nil {
			fault.File = path
			problems = append(problems, *fault)
		} else if document != nil && document.Kind != Null {
			documents = append(documents, document)
		}
	}
	return documents, problems
}

// HasKey says, without parsing, whether some line starts with the key: it suits Reader.Claims.
func HasKey(text []byte, key string) bool {
	for line := range bytes.Lines(text) {
		if rest, ok := bytes.CutPrefix(bytes.TrimLeft(line, `"'`), []byte(key)); ok {
			if bytes.HasPrefix(bytes.TrimLeft(rest, `"' `), []byte(":")) {
				return true
			}
		}
	}
	return false
}

type part struct {
	text   []byte
	offset int // the lines before it
}

// split cuts before each "---" and drops directives. Neither can occur in a scalar at the start of a line.
func split(text []byte) []part {
	var parts []part
	start, startLine, at, lines := 0, 0, 0, 0
	for line := range bytes.Lines(text) {
		directive := bytes.HasPrefix(line, []byte("%YAML"))
		if directive || bytes.HasPrefix(line, []byte("---")) && (len(line) == 3 || line[3] <= ' ') {
			parts = append(parts, part{text[start:at], startLine})
			start, startLine = at, lines
		}
		at, lines = at+len(line), lines+1
		if directive {
			start, startLine = at, lines
		}
	}
	return append(parts, part{text[start:], startLine})
}

type converter struct {
	offset  int
	anchors map[*yaml.Node]*converted
	aliased int
}

// converted is a node with the size and height that it has once its aliases are followed.
type converted struct {
	node         *Node
	size, height int
}

func (c *converter) document(text []byte) (*Node, *problem.Problem) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
		if place, rest, ok := strings.Cut(message, ": "); ok {
			if n, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
				message, line = rest, n
			}
		}
		return nil, &problem.Problem{Code: "SYNTAX_ERROR", Line: c.offset + line, Message: "not valid YAML: " + message}
	}
	if len(root.Content) == 0 {
		return nil, nil
	}
	result, fault := c.convert(root.Content[0], 0)
	return result.node, fault
}

func (c *converter) refuse(n *yaml.Node, format string, args ...any) (converted, *problem.Problem) {
	return converted{}, &problem.Problem{Code: "LIMIT_EXCEEDED", Line: c.offset + n.Line, Message: fmt.Sprintf(format, args...)}
}

func (c *converter) convert(n *yaml.Node, depth int) (converted, *problem.Problem) {
	if n.Kind == yaml.AliasNode {
		target := c.anchors[n.Alias]
		if target == nil {
			return c.refuse(n, "the YAML alias *%s holds itself", n.Value)
		}
		if c.aliased += target.size; c.aliased > MaxAliased {
			return c.refuse(n, "YAML aliases stand for more than %d values", MaxAliased)
		}
		if depth+target.height > MaxDepth {
			return c.refuse(n, "YAML is nested more than %d deep", MaxDepth)
		}
		return *target, nil
	}
	if depth > MaxDepth {
		return c.refuse(n, "YAML is nested more than %d deep", MaxDepth)
	}
	result := converted{node: &Node{Line: c.offset + n.Line, Column: n.Column}, size: 1}
	children := make([]*Node, len(n.Content))
	for i, content := range n.Content {
		child, fault := c.convert(content, depth+1)
		if fault != nil {
			return child, fault
		}
		children[i], result.size, result.height = child.node, result.size+child.size, max(result.height, child.height+1)
	}
	switch node := result.node; {
	case n.Kind == yaml.SequenceNode:
		node.Kind, node.Items = Sequence, children
	case n.Kind == yaml.MappingNode:
		node.Kind, node.Fields = Mapping, fields(children)
	case n.Tag != "!!null":
		node.Kind, node.Value, node.Quoted = Scalar, n.Value, n.Style&^yaml.TaggedStyle != 0
	}
	if n.Anchor != "" {
		anchored := result
		c.anchors[n] = &anchored
	}
	return result, nil
}

// fields pairs keys with values. A merge key adds the entries that the mapping does not give itself.
func fields(children []*Node) []Field {
	own := make([]Field, 0, len(children)/2)
	var merged []*Node
	for i := 0; i+1 < len(children); i += 2 {
		key, value := children[i], children[i+1]
		if key.Value == "<<" && !key.Quoted {
			merged = append(append(merged, value), value.Items...)
		} else {
			own = append(own, Field{key.Value, key.Line, key.Column, value})
		}
	}
	if merged == nil {
		return own
	}
	given := map[string]bool{}
	for _, field := range own {
		given[field.Key] = true
	}
	for _, source := range merged {
		for _, field := range source.Fields {
			if !given[field.Key] {
				given[field.Key] = true
				own = append(own, field)
			}
		}
	}
	return own
}
