package contract

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/extract/messaging"
	"bizguard/ingest/facts"
	"bizguard/ingest/format/avro"
	"bizguard/ingest/format/proto"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
	"bizguard/ingest/shape"
	"bizguard/ingest/wire"
	"bizguard/internal/lists"
	"bizguard/policy"
)

// Protobuf and Avro reach Java as generated classes, which have no source. A service uses one of
// their fields if it calls an accessor of that name in a file that imports from their package.

// nearest returns a state's documents of a format: that of one file, then those of its module, then the rest.
func nearest[T any](p *link.Program, format, file string) (documents []*T) {
	all := link.Documents[T](p, format)
	rank := func(path string) int {
		return slices.Index([]bool{path == file, p.Project().ModuleOf(path) == p.Project().ModuleOf(file), true}, true)
	}
	for _, path := range slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }) {
		// Another service's copy does not stand in for what this one loses.
		if rank(path) < 2 || p.Project().ModuleOf(path).Service == "" {
			documents = append(documents, all[path])
		}
	}
	return documents
}

// schemaFile is one edited file of protobuf or Avro.
type schemaFile struct {
	*check
	path     string
	old, now *shape.Types
	encoding shape.Encoding
	// javaPackage returns where the class of a type is generated.
	javaPackage func(name string) string
}

func (c *check) protobuf() {
	for _, edit := range c.edited(proto.Format) {
		was := link.Document[proto.Document](c.Before, proto.Format, edit.OldPath)
		if was == nil {
			continue
		}
		earlier, later := nearest[proto.Document](c.Before, proto.Format, edit.OldPath), nearest[proto.Document](c.After, proto.Format, edit.Path())
		f := schemaFile{c, edit.OldPath, proto.Types(earlier...), proto.Types(later...), shape.Protobuf, func(string) string { return was.JavaPackage }}
		before, after := shape.Contract{Types: f.old}, shape.Contract{Types: f.now}
		for _, d := range earlier {
			before.Operations = append(before.Operations, d.Operations(edit.OldPath)...)
		}
		for _, d := range later {
			after.Operations = append(after.Operations, d.Operations(edit.Path())...)
		}
		for _, changed := range shape.CompareContracts(before, after, shape.Protobuf) {
			f.rpc(changed)
		}
		carried := map[*shape.Shape]bool{}
		for _, o := range before.Operations {
			for _, body := range slices.Concat(o.Requests, o.Responses) {
				mark(f.old, body.Shape, carried)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(was.Types)) {
			if !carried[was.Types[name]] {
				f.message(name, was.Types[name], shape.Response)
			}
		}
	}
}

func mark(types *shape.Types, s *shape.Shape, seen map[*shape.Shape]bool) {
	if s == nil {
		return
	}
	if s, _ = types.Resolve(s); !seen[s] {
		seen[s] = true
		mark(types, s.Elem, seen)
		for _, field := range s.Fields {
			mark(types, field.Shape, seen)
		}
	}
}

func (c *check) avro() {
	for _, edit := range c.edited(avro.Format) {
		was := link.Document[avro.Document](c.Before, avro.Format, edit.OldPath)
		if was == nil {
			continue
		}
		f := schemaFile{c, edit.OldPath, avro.Types(nearest[avro.Document](c.Before, avro.Format, edit.OldPath)...),
			avro.Types(nearest[avro.Document](c.After, avro.Format, edit.Path())...), shape.Avro,
			func(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }}
		for _, name := range was.Roots {
			// Running consumers must read new events, and new consumers those that are still in the topic.
			f.message(name, was.Types[name], shape.Response, shape.Request)
		}
	}
}

func (f schemaFile) flaw(operation string, b shape.Break) flaw {
	made := flaw{code: b.Code, cause: f.path + "#" + operation + " " + b.Message, operation: operation, clause: b.Message, Place: b.Place}
	if field := cmp.Or(b.Mismatch.Read, b.Mismatch.Written); field != nil && b.Mismatch.Value == nil {
		if b.Code == "FIELD_REMOVED" {
			made.Place, made.before = field.Place, true
		}
		if b.Mismatch.Reader.Kind == shape.Object {
			made.cause = b.Mismatch.Reader.Name + "." + field.Name
		}
	} else if b.Mismatch.Value != nil {
		made.cause = b.Mismatch.Reader.Name + "." + b.Mismatch.Value.Name
	}
	return made
}

func (f schemaFile) rpc(changed shape.Change) {
	var nodes []string
	for _, n := range f.Before.State().Graph().NodesOfType(graphdb.RPC) {
		if rpcName(n.ID) == changed.Before.Name {
			nodes = append(nodes, n.ID)
		}
	}
	for _, b := range changed.Breaks {
		made := f.flaw(changed.Before.Name, b)
		made.before = made.before || changed.After == nil
		if changed.After == nil && len(nodes) > 0 { // one finding with the removal of its handler
			served := wire.Side(f.Before, nodes[0], true)[0]
			made.cause = nameOf(served) + " " + served.Method
		}
		f.publishedFile(made, f.path, "")
		f.judge(made, b, nodes, nil)
	}
}

// message judges a type that no RPC carries, as an event.
func (f schemaFile) message(name string, was *shape.Shape, directions ...shape.Direction) {
	if was == nil {
		return
	}
	reference := &shape.Shape{Kind: shape.Ref, Name: name}
	if f.encoding == shape.Protobuf {
		reference.Name = " ." + name
	}
	var all []shape.Break
	now, _ := f.now.Resolve(reference)
	for _, direction := range directions {
		if now.Kind != shape.Ref {
			all = append(all, shape.Compare(shape.Schema{Root: was, Types: f.old}, shape.Schema{Root: now, Types: f.now}, f.encoding, direction)...)
		}
	}
	if now.Kind == shape.Ref {
		all = []shape.Break{{Code: "MESSAGE_REMOVED", Message: "it is removed", Place: was.Place}}
	}
	if len(all) == 0 {
		return
	}
	carries := func(port *link.Port) bool {
		return port.Attributes[messaging.AvroName] == name || port.Request != nil && facts.Simple(port.Request.Name) == facts.Simple(name) || slices.ContainsFunc(f.Governance.Contracts, func(declared governance.Contract) bool {
			return slices.Contains(declared.Files, f.path) && slices.ContainsFunc(declared.Topics, func(topic string) bool { return messaging.Named(port.Node, topic) })
		})
	}
	var topics []string
	for _, port := range where(f.Before.AllPorts(link.Publishes, wire.Message), carries) {
		topics = append(topics, port.Node)
	}
	for _, b := range all {
		b.Message = strings.NewReplacer("response field", "field", "request field", "field", "is new and required", "is new and has no default, so older events cannot be read").Replace(b.Message)
		made := f.flaw(name, b)
		made.before = made.before || now.Kind == shape.Ref
		f.publishedFile(made, f.path, "")
		f.judge(made, b, lists.Distinct(topics), where(f.Before.AllPorts(link.Consumes, wire.Message), carries))
	}
}

// judge weighs a break for the clients of some operations or topics, and for other listeners.
func (f schemaFile) judge(made flaw, b shape.Break, nodes []string, clients []*link.Port) {
	provider := ""
	for _, node := range nodes {
		if serving := wire.Side(f.Before, node, true); node != "" && len(serving) > 0 {
			provider = serving[0].Service
			clients = append(clients, wire.Side(f.Before, node, false)...)
			f.audience(made, serving[0])
		}
	}
	f.report(made, faulty, "", provider)
	for _, service := range servicesOf(clients) {
		if service == "" {
			continue
		}
		client := in(service, clients)[0]
		call := f.evidence(f.Before, client.File, client.Line, service, "uses it here")
		uses, typed := f.accessors(f.Before, client, b)
		switch {
		case uses == nil && b.Mismatch.Value != nil && !b.Mismatch.Fatal:
			f.report(made, mayBreak, service, provider, call) // values are often looked up by name
		case typed && uses == nil && (f.encoding == shape.Protobuf || !b.Mismatch.Fatal):
		case uses != nil && !b.Mismatch.Fatal && f.edits(service) && !f.stillUses(client, b):
			f.report(made, consumerFirst, service, provider, uses...)
		default:
			f.report(made, breaks, service, provider, append(uses, call)...)
		}
	}
}

func (f schemaFile) stillUses(client *link.Port, b shape.Break) bool {
	uses, _ := f.accessors(f.After, client, b)
	return uses != nil
}

// accessors returns where a client's service uses the field or value of a break, and whether that can be told.
func (f schemaFile) accessors(p *link.Program, client *link.Port, b shape.Break) (evidence []policy.Evidence, told bool) {
	m, service := b.Mismatch, p.Project().Service(client.Service)
	old := m.Read
	if b.Direction == shape.Request {
		old = m.Written
	}
	var names []string
	switch {
	case service == nil:
		return nil, false
	case m.Value != nil && m.Fault != shape.NewValue || m.Value != nil && b.Direction == shape.Request:
		names = []string{m.Value.Name, m.Wrote, m.Wants}
	case old == nil || m.Value != nil:
		return nil, false
	default:
		for _, form := range []string{"get%", "has%", "get%List", "get%Count", "get%Map", "get%Value", "set%", "add%", "addAll%", "put%", "putAll%"} {
			names = append(names, strings.Replace(form, "%", proto.Camel(old.Name), 1))
		}
	}
	// A listener that takes JSON into a class of its own shows its uses like any other.
	if party := wire.At(f.Before, client); client.Via == wire.Message && p == f.Before && m.Path != "" {
		if taken := party.Takes.ShapeAt(""); taken != nil && taken.Kind == shape.Object {
			camel := proto.Camel(m.Path)
			_, evidence = f.use(party, m.Path)
			_, more := f.use(party, facts.Small(camel))
			return append(evidence, more...), true
		}
	}
	generated := f.javaPackage(cmp.Or(m.Reader.Name, m.Writer.Name))
	for _, path := range slices.Sorted(slices.Values(p.Paths(facts.Java))) {
		if link.IsTestPath(path) || !slices.Contains(service.Modules, p.Project().ModuleOf(path).Dir) {
			continue
		}
		file := p.File(path)
		if path != client.File && file.Facts.Package != generated && !slices.ContainsFunc(file.Facts.Imports, func(i facts.Import) bool { return strings.HasPrefix(i.Name, generated) }) {
			continue
		}
		for _, line := range mentions(file, names) {
			evidence = append(evidence, f.evidence(p, path, line, client.Service, "uses it here"))
		}
	}
	return evidence, true
}

// mentions returns the lines on which a file uses a member of one of the names that has no source.
func mentions(file *link.File, names []string) (lines []int) {
	for _, m := range file.Members() {
		if b := m.Body(); b != nil {
			for n := range b.Root.All() {
				if n.Text != "" && n.Op != facts.String && slices.Contains(names, n.Text) && b.Target(n) == nil {
					lines = append(lines, n.Line)
				}
			}
		}
	}
	return lines
}
