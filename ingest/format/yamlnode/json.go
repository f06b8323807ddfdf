package yamlnode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"bizguard/internal/problem"
)

// ParseJSON reads one JSON value into the same tree as Parse. Comments are allowed, as Avro allows them.
func ParseJSON(path string, text []byte) (*Node, []problem.Problem) {
	text = blankComments(text)
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	r.UseNumber()
	root, err := r.value(0)
	if err == nil && r.More() {
		err = errors.New("text follows the value")
	}
	switch {
	case err == nil:
		return root, nil
	case errors.Is(err, errTooDeep):
		return nil, []problem.Problem{{Code: "LIMIT_EXCEEDED", File: path, Line: r.here(), Message: err.Error()}}
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF
	}
	return nil, []problem.Problem{{Code: "SYNTAX_ERROR", File: path, Line: r.here(), Message: "not valid JSON: " + err.Error()}}
}

var errTooDeep = fmt.Errorf("JSON is nested more than %d deep", MaxDepth)

type jsonReader struct {
	*json.Decoder
	text          []byte
	counted, line int
}

func (r *jsonReader) here() int {
	offset := int(r.InputOffset())
	r.line += bytes.Count(r.text[r.counted:offset], []byte{'\n'})
	r.counted = offset
	return r.line
}

func (r *jsonReader) value(depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	node := &Node{Line: r.here()}
	switch token := token.(type) {
	case nil:
	case json.Delim:
		return node, r.members(node, token == '{', depth)
	case string:
		node.Kind, node.Value, node.Quoted = Scalar, token, true
	default:
		node.Kind, node.Value = Scalar, fmt.Sprint(token)
	}
	return node, nil
}

func (r *jsonReader) members(node *Node, object bool, depth int) error {
	node.Kind = Sequence
	if object {
		node.Kind = Mapping
	}
	for r.More() {
		item, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		if !object {
			node.Items = append(node.Items, item)
			continue
		}
		value, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		node.Fields = append(node.Fields, Field{Key: item.Value, Line: item.Line, Value: value})
	}
	_, err := r.Token()
	return err
}

// blankComments turns comments into spaces and keeps their line ends.
func blankComments(text []byte) []byte {
	text = bytes.Clone(text)
	inString := false
	for i := 0; i < len(text); i++ {
		var closer string
		switch {
		case inString && text[i] == '\\':
			i++
		case text[i] == '"':
			inString = !inString
		case !inString && bytes.HasPrefix(text[i:], []byte("//")):
			closer = "\n"
		case !inString && bytes.HasPrefix(text[i:], []byte("/*")):
			closer = "*/"
		}
		if closer == "" {
			continue
		}
		end := len(text)
		if at := bytes.Index(text[i+2:], []byte(closer)); at >= 0 {
			end = i + 2 + at + len(closer)
		}
		for ; i < end; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
		i--
	}
	return text
}
