package link

import (
	"bizguard/graphdb"
	"bizguard/ingest/facts"
)

// Extractor reads one framework or format. Each function is optional.
type Extractor struct {
	Name string
	// Link runs for every file that has facts. It sees declarations, code and documents, but no
	// nodes, edges or ports.
	Link func(*Unit)
	// Join runs next, and sees all that Link emitted anywhere. Trace runs last, and sees Join's too.
	// Both run only for a file for which an earlier stage emitted a port or called Revisit.
	Join, Trace func(*Unit)
}

// Stage is one pass of the extractors over the files.
type Stage int

// The stages. Linked is the state after the last.
const (
	LinkStage Stage = iota
	JoinStage
	TraceStage
	Linked
)

func (s Stage) owner(path string) string { return string(rune('0'+s)) + "/" + path }

func stageOf(owner string) Stage { return Stage(owner[0] - '0') }

// Unit is one file in one stage, and what the extractors emit for it.
type Unit struct {
	Program *Program
	File    *File

	part    graphdb.Part
	ports   []Port
	revisit bool
	// marked holds the members whose code the later stages need.
	marked map[*Member]bool
	bodies []*Body
}

// Bodies returns the code of the file's members.
func (u *Unit) Bodies() []*Body {
	if u.bodies == nil {
		for _, m := range u.File.Members() {
			if body := m.Body(); body != nil {
				u.bodies = append(u.bodies, body)
			}
		}
	}
	return u.bodies
}

// Node declares a node. Its File is the unit's unless it is set.
func (u *Unit) Node(n graphdb.Node) {
	if n.File == "" {
		n.File = u.File.Path
	}
	u.part.Nodes = append(u.part.Nodes, n)
}

// Edge adds an edge. Its File is the unit's unless it is set.
func (u *Unit) Edge(e graphdb.Edge) {
	if e.File == "" {
		e.File = u.File.Path
	}
	u.part.Edges = append(u.part.Edges, e)
}

// EdgeAt adds an edge from a body's member, proven by one of its nodes.
func (u *Unit) EdgeAt(b *Body, n *facts.Node, t graphdb.EdgeType, to, detail string) {
	u.Edge(graphdb.Edge{From: b.Member.ID(), To: to, Type: t, File: b.Class.File.Path, Line: n.Line, Detail: detail, Site: n.ID})
}

// Unknown says that something could not be followed. Its File is the unit's unless it is set.
func (u *Unit) Unknown(unknown graphdb.Unknown) {
	if unknown.File == "" {
		unknown.File = u.File.Path
	}
	u.part.Unknowns = append(u.part.Unknowns, unknown)
}

// Port adds a port. Its File is the unit's unless it is set.
func (u *Unit) Port(port Port) {
	if port.File == "" {
		port.File = u.File.Path
	}
	u.ports = append(u.ports, port)
}

// Ports returns the ports that earlier stages emitted for the file.
func (u *Unit) Ports() []*Port { return u.Program.PortsIn(u.File.Path) }

// Revisit asks for the later stages to run on the file although it has no port.
func (u *Unit) Revisit() { u.revisit = true }

// RevisitBody is Revisit for the sake of one of the file's bodies. It is for the Link stage.
func (u *Unit) RevisitBody(b *Body) {
	if u.marked == nil {
		u.marked = map[*Member]bool{}
	}
	u.revisit, u.marked[b.Member] = true, true
}

// RevisitedBodies returns the bodies that any extractor gave to RevisitBody, without resolving the others again.
func (u *Unit) RevisitedBodies() (bodies []*Body) {
	later := u.Program.state.later(LinkStage, u.File.Path)
	if len(later) <= 1 {
		return nil
	}
	for i, m := range u.File.Members() {
		if later[1+i] != 0 {
			bodies = append(bodies, m.Body())
		}
	}
	return bodies
}

// later is empty if the later stages need not run. Otherwise it is a byte and, if any member is marked, one for each member.
func (u *Unit) later() []byte {
	if !u.revisit && len(u.ports) == 0 && u.Program.state.stage == LinkStage {
		return nil
	}
	later := []byte{1}
	if u.marked != nil {
		for _, m := range u.File.Members() {
			later = append(later, byte(rank(u.marked[m])))
		}
	}
	return later
}
