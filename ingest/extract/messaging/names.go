package messaging

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// maxSteps bounds how far back a value is followed.
const maxSteps = 24

var unknownName = []string{link.Hole}

// seek follows a value back to the first expression that is wanted, or else as far as it can.
func seek(x link.Expr, wanted func(link.Expr) bool) (link.Expr, bool) {
	for range maxSteps {
		if x.Node == nil {
			break
		}
		if wanted(x) {
			return x, true
		}
		earlier, ok := x.Back()
		if !ok {
			break
		}
		x = earlier
	}
	return x, false
}

// creation follows a value back to the making of one of the types.
func creation(x link.Expr, types ...string) (link.Expr, bool) {
	return seek(x, func(x link.Expr) bool { return x.Op == facts.New && x.StaticType().Is(types...) })
}

// chained follows a value back to a chain of calls, and returns the one in it that is wanted.
func chained(x link.Expr, wanted func(call link.Expr) bool) (link.Expr, bool) {
	for range maxSteps {
		var ok bool
		if x, ok = seek(x, func(x link.Expr) bool { return x.Op == facts.Call && !x.Body().Target(x.Node).InWorkspace() }); !ok || wanted(x) {
			return x, ok
		}
		x = x.At(x.Kids[0])
	}
	return x, false
}

// calling tells a call, with arguments, of one of the methods.
func calling(methods ...string) func(link.Expr) bool {
	return func(call link.Expr) bool { return slices.Contains(methods, call.Text) && len(call.Args()) > 0 }
}

// header returns the value that a message's builder gives to a header, which is named by a constant or a literal.
func header(message link.Expr, names ...string) (link.Expr, bool) {
	call, ok := chained(message, func(call link.Expr) bool {
		return strings.HasPrefix(call.Text, "setHeader") && len(call.Args()) == 2 && slices.Contains(names, call.Args()[0].Text)
	})
	if !ok {
		return link.Expr{}, false
	}
	return call.Arg(1), true
}

// namesOf evaluates a name, a list of names, or an object that has one: a queue, an exchange or a topic.
func namesOf(x link.Expr) []string { return namesWithin(x, 0) }

func namesWithin(x link.Expr, depth int) []string {
	if x.Node == nil || depth > maxSteps {
		return unknownName
	}
	if x.StaticType().Is("String") {
		if _, ok := seek(x, setBySubclass); ok {
			return unknownName
		}
		if values := x.Strings(); !slices.Contains(values, link.Hole) {
			return values
		}
	}
	made, ok := seek(x, func(x link.Expr) bool {
		return x.Op == facts.List || (x.Op == facts.New || x.Op == facts.Call) && !x.Body().Target(x.Node).InWorkspace()
	})
	if !ok {
		return x.Strings()
	}
	var parts []*facts.Node
	switch name := made.Text; {
	case made.Op == facts.List:
		parts = made.Kids
	case made.Op == facts.New && made.StaticType().Is("AnonymousQueue"), name == "queueDeclare" && len(made.Args()) == 0:
		// The broker makes the name up, so the code that asks for it stands in.
		return []string{made.Body().Member.String() + "@" + made.Body().Class.File.Module.Name}
	case made.Op == facts.New && len(made.Args()) > 0 && !made.StaticType().Is("CharSequence"):
		parts = made.Args()[:1]
	case slices.Contains([]string{"of", "asList", "singleton", "singletonList", "newArrayList"}, name):
		parts = made.Args()
	case slices.Contains([]string{"getName", "getActualName", "getQueue", "getQueueName", "getTopicName", "split"}, name), (name == "name" || name == "getTopic") && len(made.Args()) == 0:
		parts = made.Kids[:1]
	default:
		call, ok := chained(made, func(call link.Expr) bool {
			return calling("durable", "nonDurable")(call) && call.Body().IsType(call.Kids[0]) ||
				calling("name", "createQueue", "createTopic", "compile", "directExchange", "topicExchange", "fanoutExchange", "headersExchange")(call)
		})
		if !ok {
			return x.Strings()
		}
		made, parts = call, call.Args()[:1]
	}
	var names []string
	for _, part := range parts {
		names = append(names, namesWithin(made.At(part), depth+1)...)
	}
	return names
}

// setBySubclass holds where a shared library reads a field of some object of an abstract class.
// One service's subclass may be all that is seen to set it, and its value is not that of the other services.
func setBySubclass(x link.Expr) bool {
	b := x.Body()
	if x.Op != facts.Call || b.Variable(x.Kids[0]) == nil || len(b.Class.File.Services()) < 2 {
		return false
	}
	getter := b.Target(x.Node)
	return getter.InWorkspace() && getter.Decl.Gets != "" && b.Receiver(x.Node).Class.Decl.Has(facts.Abstract)
}

// configured returns what a setter gives to the object that a call is made on, in the calling
// class or where that object is made.
func configured(call link.Expr, setters ...string) []string {
	b := call.Body()
	var bodies []*link.Body
	for _, m := range b.Class.Members() {
		if m == b.Member {
			bodies = slices.Insert(bodies, 0, b)
		} else if body := m.Body(); body != nil {
			bodies = append(bodies, body)
		}
	}
	if made, ok := creation(call.At(call.Kids[0]), receiverOf(b, call.Node).Class.Name); ok {
		bodies = append(bodies, made.Body())
	}
	for _, body := range bodies {
		for _, other := range body.Calls {
			if x := body.Context(other).Expr(other); other.Op == facts.Call && calling(setters...)(x) {
				if body == b {
					x = call.At(other)
				}
				return namesOf(x.Arg(0))
			}
		}
	}
	return nil
}

// orSetting falls back on a placeholder.
func orSetting(names []string, placeholder string) []string {
	if names == nil {
		return []string{placeholder}
	}
	return names
}

// annotated returns the names in an annotation's argument, with Spring's expressions worked out.
func annotated(a *link.Annotation, arguments ...string) []string {
	var names []string
	for _, text := range a.Strings(arguments...) {
		before, rest, found := strings.Cut(text, "#{")
		end := strings.LastIndexByte(rest, '}')
		if !found || end < 0 {
			names = append(names, text)
			continue
		}
		for _, value := range expression(a.Written().On, strings.TrimSpace(rest[:end])) {
			names = append(names, before+value+rest[end+1:])
		}
	}
	return names
}

var (
	quoted   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^'([^']*)'(?:\.split\(.*\))?$`) })
	property = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:T\(([\w.]+)\)|@?(\w+))(?:\.(\w+)(?:\(\))?)?$`)
	})
)

// expression evaluates the usual forms of SpEL: a literal, a constant, and a bean or its property.
func expression(in *link.Class, text string) []string {
	if m := quoted().FindStringSubmatch(text); m != nil {
		return m[1:]
	}
	m := property().FindStringSubmatch(text)
	if m == nil {
		return unknownName
	}
	typeName, bean, name := m[1], m[2], m[3]
	holder := in
	if typeName != "" {
		holder = in.File.Class(typeName)
	} else if bean != "__listener" {
		holder = in.File.Class(facts.Capital(bean))
		for _, c := range in.Program().Classes(facts.Capital(bean)) {
			if in.File.Module.Sees(c.File.Module) && !c.File.Test {
				holder = c
			}
		}
		for _, method := range in.Program().BeanMethods(in.File.Module) {
			if beanName(method) != bean || method.Type() == nil {
				continue
			}
			if holder = method.Type().Class; !holder.InWorkspace() && method.Body().Result() != nil {
				result := method.Body().Result()
				return namesOf(method.Body().Context(result).Expr(result))
			}
		}
	}
	if !holder.InWorkspace() || name == "" {
		return unknownName
	}
	if methods := slices.Concat(holder.Methods(name), holder.Methods("get"+facts.Capital(name))); len(methods) > 0 {
		return methods[0].Strings(holder)
	}
	if field := holder.Field(name); field != nil {
		return field.Strings(holder)
	}
	return unknownName
}

func beanName(method *link.Member) string {
	if name := method.Annotations().Find("Bean").Text("value", "name"); name != "" {
		return name
	}
	return method.Name
}
