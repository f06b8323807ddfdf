// Package xmlnode parses XML into a tree whose nodes know their lines.
package xmlnode

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"bizguard/internal/problem"
)

// MaxDepth is the deepest nesting of elements that is read.
const MaxDepth = 200

// Node is an element or, if it has no name, a run of text.
type Node struct {
	Name       string
	Attributes []xml.Attr
	Children   []*Node
	Text       string
	Line       int
}

// Attribute gives the value of an attribute, or "".
func (n *Node) Attribute(name string) string {
	for _, attribute := range n.Attributes {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// RootName gives the name of a document's root element without reading past it, or "".
func RootName(text []byte) string {
	for decoder := newDecoder(text); ; {
		token, err := decoder.RawToken()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local
		}
	}
}

func newDecoder(text []byte) *xml.Decoder {
	// Java's parsers accept version 1.1, which the decoder refuses.
	if bytes.HasPrefix(text, []byte("<?xml")) && bytes.Contains(text[:min(len(text), 30)], []byte("1.1")) {
		text = bytes.Replace(text, []byte("1.1"), []byte("1.0"), 1)
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder
}

// Parse returns the root element, never nil, without comments or blank text.
// After a fault the tree holds what came before it.
func Parse(file string, text []byte) (*Node, []problem.Problem) {
	document := &Node{}
	decoder := newDecoder(text)
	err := fill(document, decoder)
	root := &Node{}
	for _, child := range document.Children {
		if child.Name != "" {
			root = child
			break
		}
	}
	if err == nil {
		return root, nil
	}
	line, _ := decoder.InputPos()
	message := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message = syntax.Msg
	}
	return root, []problem.Problem{{Code: "SYNTAX_ERROR", File: file, Line: line, Message: "malformed XML: " + message,
		Remedy: "Correct the XML; until then, the rest of the file is not read."}}
}

func fill(document *Node, decoder *xml.Decoder) error {
	open := []*Node{document}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > MaxDepth {
				return fmt.Errorf("elements nest more than %d deep", MaxDepth)
			}
			element := &Node{Name: token.Name.Local, Attributes: token.Attr, Line: line}
			parent.Children = append(parent.Children, element)
			open = append(open, element)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				parent.Children = append(parent.Children, &Node{Text: string(token), Line: line})
			}
		}
	}
}
