package contract

import (
	"slices"
	"strings"

	"bizguard/ingest/format/openapi"
	"bizguard/ingest/link"
	"bizguard/ingest/shape"
	"bizguard/ingest/wire"
)

// driftOf is a way in which an endpoint does not do what its description says.
type driftOf struct {
	shape.Mismatch
	channel channel
	clause  string
}

func drifts(d *description, o *openapi.Operation, port *link.Port) (all []driftOf) {
	if o == nil || port == nil {
		return nil
	}
	code := wire.At(d.program, port)
	described := map[channel]*shape.Shape{response: o.Success(), parameters: {Kind: shape.Object, Fields: o.Parameters}}
	if len(o.Requests) > 0 {
		described[request] = o.Requests[0].Shape
	}
	for _, ch := range channels {
		writer, reader := shape.Schema{Root: described[ch], Types: d.Types}, ch.of(code)
		if ch == response {
			writer, reader = reader, writer
		}
		if writer.Root == nil || reader.Root == nil {
			continue
		}
		for _, m := range shape.Mismatches(writer, reader, shape.Jackson, ch.direction()) {
			subject := ch.words(port, strings.TrimSpace(string(ch.direction())+" field "+m.Path))
			if clause := driftClause(m, ch, subject); clause != "" {
				all = append(all, driftOf{m, ch, clause})
			}
		}
	}
	return all
}

func driftClause(m shape.Mismatch, ch channel, subject string) string {
	switch {
	case m.Fault == shape.Missing && ch == response:
		return "the code does not send " + subject
	case (m.Fault == shape.Missing || m.Fault == shape.Omitted) && ch != response && m.Fatal:
		return "the code requires " + subject
	case m.Fault == shape.Unread && ch == request:
		return "the code does not take " + subject
	case m.Fault == shape.NewValue && m.Fatal:
		return "only one of them has value " + m.Value.Name + " of " + subject
	case m.Fault == shape.WrongType && ch != parameters && family(m.Writer) != family(m.Reader) && family(m.Writer) != "" && family(m.Reader) != "":
		return subject + " is written as " + m.Wrote + " and read as " + m.Wants
	}
	return ""
}

// family returns the JSON type of a shape, or "" where that depends on settings.
func family(s *shape.Shape) shape.Kind {
	switch s.Kind {
	case shape.Enum, shape.Bytes:
		return shape.String
	case shape.Map:
		return shape.Object
	case shape.Time, shape.OneOf, shape.Null:
		return ""
	}
	return s.Kind
}

// drift reports the ways in which code and description newly disagree.
func (c *check) drift(was, now *description, nodes []string, edited bool) {
	for i := range now.Operations {
		o := &now.Operations[i]
		if now.service == "" || !edited && !slices.ContainsFunc(now.ids(o), func(id string) bool { return slices.Contains(nodes, id) }) {
			continue
		}
		port, name := now.endpoint(o), o.Method+" "+now.Base+o.Path
		if port == nil {
			continue // the removal of an endpoint is a finding of its own, and a description may come first
		}
		var known []driftOf
		if old := first(wire.Side(c.Before, port.Node, true), func(*link.Port) bool { return true }); old != nil {
			known = drifts(was, was.operation(old), old)
		}
		for _, d := range drifts(now, o, port) {
			if slices.ContainsFunc(known, func(old driftOf) bool {
				return old.channel == d.channel && old.Path == d.Path && old.Fault == d.Fault && (d.Value == nil || old.clause == d.clause)
			}) {
				continue
			}
			described := d.Written
			if d.channel == response {
				described = d.Read
			}
			at := o.Place
			if described != nil && described.File != "" {
				at = described.Place
			}
			evidence := c.evidence(c.After, at.File, at.Line, "the description disagrees here")
			f := flaw{code: drift, cause: port.Node + " " + d.clause, operation: name, clause: "the code departs from " + now.file + ": " + d.clause, Place: placeOf(port)}
			// A change that is already a finding needs no second one.
			if at := slices.IndexFunc(c.incidents, func(i incident) bool {
				return i.operation == nameOf(port) && i.code != drift && i.code != deployOrder && d.Path != "" && strings.Contains(i.clause+" ", " "+d.Path+" ")
			}); at >= 0 {
				f = c.incidents[at].flaw
			}
			c.report(f, faulty, "", now.service, evidence)
		}
	}
}
