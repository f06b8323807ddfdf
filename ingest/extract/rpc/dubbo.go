package rpc

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/format/dubbo"
	"bizguard/ingest/link"
)

// Dubbo's older annotations differ from Spring's and others' only by their package.
var (
	providerMarks  = []string{"DubboService", "org.apache.dubbo.config.annotation.Service", "com.alibaba.dubbo.config.annotation.Service"}
	referenceMarks = []string{"DubboReference", "org.apache.dubbo.config.annotation.Reference", "com.alibaba.dubbo.config.annotation.Reference"}
)

// A reference's port says that a service holds a proxy of an interface, which any of its code may have injected.
const referenceVia = "dubbo reference"

func referenceKey(name string) string { return referenceVia + " " + name }

// variant tells apart the providers of one interface.
type variant struct{ group, version string }

func variantOf(a *link.Annotation) variant { return variant{a.Text("group"), a.Text("version")} }

// in gives the variant in a service, for the side "provider" or "consumer".
func (v variant) in(p *link.Program, s *link.Service, side string) map[string]string {
	return map[string]string{
		"group":   p.Expand(s, cmp.Or(v.group, "${dubbo."+side+".group:}")),
		"version": p.Expand(s, cmp.Or(v.version, "${dubbo."+side+".version:}")),
	}
}

func linkDubbo(u *link.Unit) {
	if u.File.Facts.Format == dubbo.Reader.Format && !u.File.Test {
		linkDubboXML(u, link.Document[dubbo.File](u.Program, dubbo.Reader.Format, u.File.Path))
	}
	if !u.File.IsProductionJava() {
		return
	}
	for _, c := range u.File.Classes {
		if a := c.Annotations().Find(providerMarks...); a != nil {
			provide(u, c, exportedBy(c, a), variantOf(a))
		}
	}
	for _, m := range u.File.Members() {
		if a := m.Annotations().Find(providerMarks...); a != nil && m.Body().Result() != nil {
			if made := m.Body().TypeOf(m.Body().Result()); made != nil && made.Class.InWorkspace() {
				provide(u, made.Class, exportedBy(made.Class, a), variantOf(a))
			}
		}
		if a := m.Annotations().Find(referenceMarks...); a != nil {
			if t := cmp.Or(append(slices.Clip(m.ParamTypes()), m.Type().As("ReferenceBean").Arg(0), m.Type())...); t != nil {
				refer(u, t.Class.Name, a.Line(), variantOf(a))
			}
		}
	}
	if usesDubbo(u.Program) {
		linkDubboAPI(u)
	}
	if usesDubbo(u.Program) && slices.ContainsFunc(u.Bodies(), func(b *link.Body) bool {
		return slices.ContainsFunc(b.Calls, func(call *facts.Node) bool { return mayBeProxy(b, call) })
	}) {
		u.Revisit()
	}
}

func usesDubbo(p *link.Program) bool {
	type key struct{}
	return link.Memo(p, key{}, func() bool {
		return slices.ContainsFunc(p.Project().Modules, func(m *link.Module) bool { return p.Uses(m, "dubbo") }) || len(p.Paths(dubbo.Reader.Format)) > 0
	})
}

func mayBeProxy(b *link.Body, call *facts.Node) bool {
	if call.Op == facts.New || call.Kids[0].Op == facts.Nothing || call.Kids[0].Op == facts.This || b.Receiver(call) == nil {
		return false
	}
	c := b.Receiver(call).Class
	if c.InWorkspace() {
		return c.IsInterface()
	}
	field := b.Target(call.Kids[0])
	return field.InWorkspace() && field.IsField() && !field.Has(facts.Static) && !strings.HasPrefix(c.Name, "java.")
}

// exportedBy returns the interface that the annotation names, or else the class's first.
func exportedBy(c *link.Class, a *link.Annotation) *link.Class {
	if named := a.Types("interfaceClass"); len(named) > 0 && named[0] != nil {
		return named[0].Class
	}
	if name := a.Text("interfaceName"); name != "" {
		return c.File.Class(name)
	}
	for _, ancestor := range c.Ancestors() {
		supers := ancestor.Class.Supers()
		// Of two supertypes without source, the first may be a class.
		if at := slices.IndexFunc(supers, func(t *link.Type) bool { return t.Class.IsInterface() }); at >= 0 {
			return supers[at].Class
		} else if len(supers) > 0 && !supers[len(supers)-1].Class.InWorkspace() {
			return supers[len(supers)-1].Class
		}
	}
	return nil
}

func provide(u *link.Unit, c, exported *link.Class, v variant) {
	if exported == nil {
		return
	}
	for _, handler := range handlers(c, exported) {
		m := method{via: Dubbo, address: exported.Name + "/" + handler.Name, response: c.Type().MemberType(handler)}
		if len(handler.Decl.Params) > 0 {
			m.request = c.Type().ParamType(handler, 0)
		}
		for _, s := range u.File.Services() {
			m.attributes = v.in(u.Program, s, "provider")
			m.serve(u, s, handler)
		}
	}
}

// handlers returns the methods of a class that answer those of an interface. Without its source, all public ones may.
func handlers(c, exported *link.Class) []*link.Member {
	declaring := c
	if exported.InWorkspace() {
		declaring = exported
	}
	var found []*link.Member
	for _, ancestor := range declaring.Ancestors() {
		if !ancestor.Class.InWorkspace() {
			continue
		}
		for _, m := range ancestor.Class.Members() {
			if m.Decl.Kind != facts.Method || !m.Has(facts.Public) || m.Has(facts.Static|facts.Generated) {
				continue
			}
			if handler := c.Implementation(m); handler.InWorkspace() && !slices.Contains(found, handler) {
				found = append(found, handler)
			}
		}
	}
	return found
}

func refer(u *link.Unit, name string, line int, v variant) {
	u.Revisit()
	for _, s := range u.File.Services() {
		u.Port(link.Port{Role: link.Declares, Via: referenceVia, Keys: []string{referenceKey(name)}, Service: s.Name, Line: line, Attributes: v.in(u.Program, s, "consumer")})
	}
}

func linkDubboXML(u *link.Unit, document *dubbo.File) {
	for _, e := range document.References {
		refer(u, e.Interface, e.Line, variant{e.Group, e.Version})
	}
	for _, e := range document.Services {
		exported := u.File.Class(e.Interface)
		classes := exported.Subtypes()
		if e.Class != "" {
			classes = []*link.Class{u.File.Class(e.Class)}
		}
		classes = slices.DeleteFunc(slices.Clone(classes), func(c *link.Class) bool {
			return !c.InWorkspace() || c.File.Test || c.IsInterface() || c.Decl.Has(facts.Abstract) || !slices.ContainsFunc(u.File.Services(), func(s *link.Service) bool {
				return slices.Contains(s.Modules, c.File.Module.Dir)
			})
		})
		for _, c := range prefer(classes, func(c *link.Class) bool {
			return strings.EqualFold(cmp.Or(c.Annotations().Find("Service", "Component").Text("value"), c.Simple), e.Bean)
		}) {
			provide(u, c, exported, variant{e.Group, e.Version})
		}
	}
}

// marksReferences reports whether any file may have one of referenceMarks.
func marksReferences(p *link.Program) bool {
	type key struct{}
	return link.Memo(p, key{}, func() bool {
		return slices.ContainsFunc(referenceMarks, func(mark string) bool { return len(p.PathsUsing(facts.Simple(mark))) > 0 })
	})
}

func joinDubbo(u *link.Unit) {
	if !u.File.IsProductionJava() || !usesDubbo(u.Program) && !marksReferences(u.Program) {
		return
	}
	for _, b := range u.Bodies() {
		for _, call := range b.Calls {
			if mayBeProxy(b, call) {
				callDubbo(u, b, call)
			}
		}
	}
}

func callDubbo(u *link.Unit, b *link.Body, call *facts.Node) {
	p, proxy := u.Program, b.Receiver(call).Class
	a := b.InjectedWith(call.Kids[0], referenceMarks...)
	if a == nil && !usesDubbo(p) {
		return
	}
	references := p.Ports(referenceKey(proxy.Name))
	if a == nil && len(references) == 0 {
		return
	}
	wanted := map[*link.Service]map[string]string{}
	callers := slices.DeleteFunc(slices.Clone(b.Member.Runners()), func(s *link.Service) bool {
		if a != nil {
			wanted[s] = variantOf(a).in(p, s, "consumer")
		} else if at := slices.IndexFunc(references, func(r *link.Port) bool { return r.Service == s.Name }); at >= 0 && !hasBean(s, proxy) {
			wanted[s] = references[at].Attributes
		}
		return wanted[s] == nil
	})
	if a == nil && len(callers) == 0 {
		return
	}
	m := method{via: Dubbo, address: proxy.Name + "/" + call.Text}
	if target := b.Target(call); target != nil {
		if m.response = b.Receiver(call).MemberType(target); len(target.Decl.Params) > 0 {
			m.request = b.Receiver(call).ParamType(target, 0)
		}
	}
	m.call(u, b, call, callers, func(from *link.Service, servers []*link.Port) []*link.Port {
		for _, name := range []string{"group", "version"} {
			servers = prefer(servers, func(server *link.Port) bool {
				return slices.Contains(strings.Split(wanted[from][name], ","), server.Attributes[name])
			})
		}
		return servers
	})
}

// hasBean holds where a service has its own provider of an interface, which is injected in the proxy's place.
func hasBean(s *link.Service, proxy *link.Class) bool {
	return slices.ContainsFunc(proxy.Subtypes(), func(c *link.Class) bool {
		return !c.File.Test && slices.Contains(s.Modules, c.File.Module.Dir) && c.Annotations().Find("Service", "DubboService", "Component") != nil
	})
}
