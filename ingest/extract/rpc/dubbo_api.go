package rpc

import (
	"strings"

	"bizguard/graphdb"
	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// linkDubboAPI reads the references and providers that code sets up through ReferenceConfig and ServiceConfig.
func linkDubboAPI(u *link.Unit) {
	for _, b := range u.Bodies() {
		for _, call := range b.Calls {
			switch {
			case call.Op != facts.Call:
			case strings.HasPrefix(call.Text, "$invoke"):
				unfollowed(u, b, call, "a generic Dubbo call is not followed")
			case call.Text == "setInterface" && b.Receiver(call).Is("ReferenceConfig", "ReferenceBean"):
				if c := interfaceOf(b, call); c != nil {
					refer(u, c.Name, call.Line, variantSet(b, call))
				} else {
					unfollowed(u, b, call, "cannot tell which interface this Dubbo reference is for")
				}
			case call.Text == "get" && b.Receiver(call).Is("ReferenceConfig", "ReferenceBean"):
				if next := b.Parent(call); next != nil && next.Op == facts.Call && next.Kids[0] == call && b.Receiver(next) == nil {
					unfollowed(u, b, next, "a call on a Dubbo reference of no known type is not followed")
				}
			case call.Text == "setRef" && b.Receiver(call).Is("ServiceConfig", "ServiceBean") && len(call.Args()) == 1:
				if t := b.TypeOf(call.Args()[0]); t != nil && t.Class.InWorkspace() && !t.Class.IsInterface() {
					provide(u, t.Class, interfaceOf(b, call), variantSet(b, call))
				}
			}
		}
	}
}

func unfollowed(u *link.Unit, b *link.Body, call *facts.Node, message string) {
	u.Unknown(graphdb.Unknown{Code: UnresolvedRPC, Line: call.Line, Node: b.Member.ID(), Message: message,
		Remedy: "Declare the call under edges in .bizguard/catalog.yaml."})
}

// setOn returns what the body gives to a setter of the object that a call is made on, or nil.
func setOn(b *link.Body, call *facts.Node, setter string) *facts.Node {
	for _, other := range b.Calls {
		if other.Op == facts.Call && other.Text == setter && len(other.Args()) == 1 && other.Kids[0].Text == call.Kids[0].Text {
			return other.Args()[0]
		}
	}
	return nil
}

// interfaceOf returns the interface of the configuration that a call is made on, or nil.
func interfaceOf(b *link.Body, call *facts.Node) *link.Class {
	if named := setOn(b, call, "setInterface"); named != nil && named.Op == facts.ClassLiteral {
		return b.Resolve(named.Type).Class
	}
	if t := b.Receiver(call).Arg(0); t != nil && t.Var == nil && !t.Class.Is("Object", "GenericService") {
		return t.Class
	}
	return nil
}

func variantSet(b *link.Body, call *facts.Node) variant {
	text := func(setter string) string {
		if n := setOn(b, call, setter); n != nil {
			return strings.Join(b.Strings(n), ",")
		}
		return ""
	}
	return variant{text("setGroup"), text("setVersion")}
}
