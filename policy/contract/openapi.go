package contract

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/ingest/extract/rest"
	"bizguard/ingest/format/openapi"
	"bizguard/ingest/link"
	"bizguard/ingest/shape"
	"bizguard/ingest/source"
	"bizguard/ingest/wire"
	"bizguard/policy"
)

// description is an OpenAPI file with the service that it describes.
type description struct {
	*openapi.API
	file    string
	program *link.Program
	// service is empty where none in the workspace serves it.
	service string
}

// described returns the descriptions in a state.
func (c *check) described(p *link.Program) []*description {
	all, ok := c.documents[p]
	if ok {
		return all
	}
	load := func(file string) *openapi.Document { return link.Document[openapi.Document](p, openapi.Format, file) }
	for _, file := range slices.Sorted(slices.Values(p.Paths(openapi.Format))) {
		if document := load(file); document != nil && document.Version != "" && !link.IsTestPath(file) {
			d := &description{API: openapi.Open(file, load), file: file, program: p}
			d.service = c.describedService(d)
			all = append(all, d)
		}
	}
	c.documents[p] = all
	return all
}

// describedService returns the service that contracts.yaml names, or else the one that serves the
// most of the operations, if that is at least half of them.
func (c *check) describedService(d *description) string {
	for _, declared := range c.Governance.Contracts {
		if slices.Contains(declared.Files, d.file) && d.program.Project().Service(declared.Service) != nil {
			return declared.Service
		}
	}
	best, most, home := "", 0, d.program.Project().ModuleOf(d.file).Service
	for _, s := range d.program.Project().Services {
		candidate := *d
		candidate.service = s.Name
		served := len(where(d.Operations, func(o openapi.Operation) bool { return candidate.endpoint(&o) != nil }))
		if served > 0 && 2*served >= len(d.Operations) && (served > most || served == most && s.Name == home) {
			best, most = s.Name, served
		}
	}
	return best
}

func (d *description) ids(o *openapi.Operation) []string {
	return []string{rest.EndpointID(d.service, o.Method, d.Base+o.Path), rest.EndpointID(d.service, o.Method, o.Path),
		rest.EndpointID(d.service, rest.AnyVerb, d.Base+o.Path)}
}

// endpoint returns the port that serves an operation, or nil.
func (d *description) endpoint(o *openapi.Operation) *link.Port {
	for _, id := range d.ids(o) {
		if ports := wire.Side(d.program, id, true); len(ports) > 0 {
			return ports[0]
		}
	}
	return nil
}

// operation returns what describes an endpoint, or nil.
func (d *description) operation(port *link.Port) *openapi.Operation {
	for i := range d.Operations {
		if o := &d.Operations[i]; port.Service == d.service && slices.Contains(d.ids(o), port.Node) {
			return o
		}
	}
	return nil
}

// edited returns the edits of the files that are of a format in either state.
func (c *check) edited(format string) []source.Edit {
	is := func(p *link.Program, path string) bool {
		return path != "" && !link.IsTestPath(path) && p.File(path) != nil && p.File(path).Facts.Format == format
	}
	return where(c.Edits, func(edit source.Edit) bool { return is(c.Before, edit.OldPath) || is(c.After, edit.NewPath) })
}

// newPath returns a file's name after the change, which is empty if it is deleted.
func (c *check) newPath(path string) string {
	if at := slices.IndexFunc(c.Edits, func(edit source.Edit) bool { return edit.OldPath == path }); at >= 0 {
		return c.Edits[at].NewPath
	}
	return path
}

// descriptions judges edited OpenAPI files, and how the code of touched endpoints keeps to them.
func (c *check) descriptions(nodes []string) {
	edits := c.edited(openapi.Format)
	if len(edits) == 0 && !slices.ContainsFunc(nodes, func(node string) bool { return strings.HasPrefix(node, "http://") }) {
		return
	}
	for _, was := range c.described(c.Before) {
		now := first(c.described(c.After), func(d *description) bool { return d.file == c.newPath(was.file) })
		if now == nil {
			now = first(c.described(c.After), func(d *description) bool { return d.Title == was.Title && d.Title != "" })
		}
		edited := false
		if len(edits) > 0 {
			files, _ := was.References()
			edited = slices.ContainsFunc(edits, func(edit source.Edit) bool { return edit.OldPath == was.file || slices.Contains(files, edit.OldPath) })
		}
		if now != nil {
			now.service = cmp.Or(was.service, now.service)
			c.drift(was, now, nodes, edited)
		}
		if edited {
			c.redescribed(was, now)
		}
	}
}

// redescribed reports what breaks between two versions of a description. now is nil if it is deleted.
func (c *check) redescribed(was, now *description) {
	after := shape.Contract{}
	if now != nil {
		after = now.Contract()
	}
	contract := was.Contract()
	for _, changed := range shape.CompareContracts(contract, after, shape.JSONSchema) {
		o := &was.Operations[slices.Index(contract.Operations, changed.Before)]
		port := was.endpoint(o)
		for _, b := range changed.Breaks {
			f := flaw{code: b.Code, cause: was.file + "#" + changed.Before.Key() + " " + b.Message, operation: changed.Before.Name, clause: b.Message, Place: b.Place, before: changed.After == nil}
			if b.Code == "FIELD_REMOVED" {
				f.Place, f.before = cmp.Or(b.Mismatch.Read, b.Mismatch.Written).Place, true
			}
			if b.Mismatch.Path != "" && (b.Mismatch.Read != nil || b.Mismatch.Written != nil) {
				holder := cmp.Or(b.Mismatch.Reader.Name, changed.Before.Key())
				f.cause = was.file + "#" + shape.ShortName(holder) + " " + b.Message[strings.LastIndexAny(b.Message, ".]")+1:]
			}
			c.describedFlaw(f, b, was, port)
		}
	}
}

func (c *check) describedFlaw(f flaw, b shape.Break, was *description, port *link.Port) {
	// Where the code makes the same change, the two are one finding.
	for _, i := range c.incidents {
		sameField := b.Mismatch.Path != "" && strings.Contains(i.clause+" ", " "+b.Mismatch.Path+" ") && strings.Contains(i.clause, string(b.Direction))
		if port != nil && i.operation == nameOf(port) && i.code != drift && i.code != deployOrder && (sameField || i.code == endpointRemoved) {
			e := c.evidence(c.After, f.File, f.Line, "the description changes here")
			e.Before = f.before
			c.report(i.flaw, faulty, "", was.service, e)
			c.publishedFile(i.flaw, was.file, was.service)
			return
		}
	}
	if corrects(b, was, port) {
		return
	}
	c.report(f, faulty, "", was.service)
	c.publishedFile(f, was.file, was.service)
	if port == nil {
		return
	}
	for _, client := range parties(c.After, wire.Side(c.After, port.Node, false)) {
		e, evidence := mayBreak, []policy.Evidence{c.evidence(c.After, client.File, client.Line, client.Service, "calls it here")}
		if b.Code == operationRemoved {
			e = breaks
		} else if b.Direction == shape.Response && b.Mismatch.Path != "" {
			e, evidence = c.use(client, b.Mismatch.Path)
		}
		if e != unnoticed {
			c.report(f, e, client.Service, was.service, evidence...)
		}
	}
}

// corrects holds where the old description promised what the code, as it already was, did not do.
func corrects(b shape.Break, was *description, port *link.Port) bool {
	if port == nil {
		return b.Code == operationRemoved && was.service != ""
	}
	return slices.ContainsFunc(drifts(was, was.operation(port), port), func(d driftOf) bool {
		return d.Path != "" && d.Path == b.Mismatch.Path && d.channel.direction() == b.Direction
	})
}

// publishedFile reports a flaw against the declared contracts that list a file.
func (c *check) publishedFile(f flaw, file, provider string) {
	for _, declared := range c.Governance.Contracts {
		byFile := slices.Contains(declared.Files, file)
		if len(declared.Operations) == 0 && byFile || (byFile || declared.Service == provider && provider != "") && listsOperation(declared, f.operation) {
			c.published(f, declared, provider)
		}
	}
}
