package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// class is what javap -v -p prints of one class file. Names are the JVM's, such as a/b/Outer$Inner.
type class struct {
	name, source string
	supers       []string
	methods      []*method
}

type method struct {
	class            *class
	name, descriptor string
	synthetic        bool
	calls            []call
	// firstLine is that of the first instruction.
	firstLine int
}

// call is an invoke instruction, or the method that an invokedynamic refers to.
type call struct {
	owner, name, descriptor string
	offset, line            int
}

type bytecode map[string]*class

var (
	reference   = regexp.MustCompile(`^(?:(.+)\.)?"?([^".]+)"?:(\(.*)$`)
	instruction = regexp.MustCompile(`^ +(\d+): invoke\w+ .*// (?:InvokeDynamic #(\d+)|\w+ (\S+))`)
	lineEntry   = regexp.MustCompile(`^ +line (\d+): (\d+)$`)
	bootstrap   = regexp.MustCompile(`^  (\d+): #\d+ REF_`)
	handle      = regexp.MustCompile(`^      #\d+ REF_(?:invoke|new)\w+ (\S+)`)
	typeArgs    = regexp.MustCompile(`<[^<>]*>`)
	header      = regexp.MustCompile(`^(?:\w+ )*(?:class|interface) (\S+)(.*)`)
)

func parseJavap(text string) bytecode {
	code := bytecode{}
	for _, dump := range strings.Split("\n"+text, "\nClassfile ")[1:] {
		if c := parseClass(dump); c.name != "" {
			code[c.name] = c
		}
	}
	return code
}

func parseClass(dump string) *class {
	c := &class{}
	head, rest, _ := strings.Cut(dump, "\n{\n")
	body, tail, _ := strings.Cut("\n"+rest, "\n}\n")
	head, _, _ = strings.Cut(head, "\nConstant pool:")
	for line := range strings.SplitSeq(head, "\n") {
		line = strings.ReplaceAll(line, ">.", ">$")
		for typeArgs.MatchString(line) {
			line = typeArgs.ReplaceAllString(line, "")
		}
		if source, ok := strings.CutPrefix(line, "  Compiled from "); ok {
			c.source = strings.Trim(source, `"`)
		} else if m := header.FindStringSubmatch(strings.ReplaceAll(line, ".", "/")); m != nil {
			c.name, c.supers = m[1], strings.Fields(strings.NewReplacer(",", " ", " extends ", " ", " implements ", " ").Replace(m[2]))
		}
	}
	handles := c.parseHandles(tail)
	for member := range strings.SplitSeq(strings.TrimSpace(body), "\n\n") {
		c.parseMethod(strings.Split(member, "\n"), handles)
	}
	return c
}

func (c *class) parseHandles(tail string) map[int]call {
	handles, index := map[int]call{}, 0
	for line := range strings.SplitSeq(tail, "\n") {
		if m := bootstrap.FindStringSubmatch(line); m != nil {
			index = number(m[1])
		} else if m := handle.FindStringSubmatch(line); m != nil {
			handles[index] = c.parseReference(m[1])
		}
	}
	return handles
}

func (c *class) parseReference(text string) call {
	m := reference.FindStringSubmatch(text)
	if m == nil {
		return call{}
	}
	if m[1] == "" {
		m[1] = c.name
	}
	return call{owner: m[1], name: m[2], descriptor: m[3]}
}

func (c *class) parseMethod(lines []string, handles map[int]call) {
	if len(lines) < 3 || !strings.Contains(lines[1], "descriptor: (") {
		return
	}
	declaration, _, _ := strings.Cut(lines[0], "(")
	m := &method{class: c, name: declaration[strings.LastIndexByte(declaration, ' ')+1:],
		descriptor: lines[1][strings.IndexByte(lines[1], '('):], synthetic: strings.Contains(lines[2], "ACC_SYNTHETIC")}
	if strings.ReplaceAll(m.name, ".", "/") == c.name {
		m.name = "<init>"
	}
	for _, line := range lines[3:] {
		if found := instruction.FindStringSubmatch(line); found != nil {
			made := c.parseReference(found[3])
			if found[2] != "" {
				made = handles[number(found[2])]
			}
			made.offset = number(found[1])
			m.calls = append(m.calls, made)
		} else if found := lineEntry.FindStringSubmatch(line); found != nil {
			if m.firstLine == 0 {
				m.firstLine = number(found[1])
			}
			for i := range m.calls {
				if m.calls[i].offset >= number(found[2]) {
					m.calls[i].line = number(found[1])
				}
			}
		}
	}
	c.methods = append(c.methods, m)
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns take digits only
	return n
}

func (c *class) anonymous() bool {
	return strings.Trim(c.name[strings.LastIndexByte(c.name, '$')+1:], "0123456789") == ""
}

func (m *method) isLambda() bool { return strings.HasPrefix(m.name, "lambda$") }

// resolve returns the written method that a call means, or nil if it is outside. It looks through
// accessors and bridges, and takes an anonymous class's method for the one that it overrides.
func (code bytecode) resolve(c call) *method {
	var found *method
	for _, owner := range code.ancestors(c.owner) {
		at := slices.IndexFunc(owner.methods, func(m *method) bool { return m.name == c.name && m.descriptor == c.descriptor })
		if at >= 0 && !owner.anonymous() && (found == nil || slices.Contains(code.ancestors(owner.name), found.class)) {
			found = owner.methods[at]
		}
		if c.name == "<init>" {
			break
		}
	}
	switch {
	case found == nil || !found.synthetic:
		return found
	case found.isLambda() || len(found.calls) != 1:
		return nil
	}
	return code.resolve(found.calls[0])
}

// ancestors lists a class, its superclasses, and then their interfaces.
func (code bytecode) ancestors(name string) []*class {
	c := code[name]
	if c == nil {
		return nil
	}
	list := []*class{c}
	for _, super := range c.supers {
		list = append(list, code.ancestors(super)...)
	}
	return list
}

var parameter = regexp.MustCompile(`(\[*)(?:L([^;]+);|(\w))`)

var primitives = map[string]string{"Z": "boolean", "B": "byte", "S": "short", "C": "char", "I": "int", "J": "long", "F": "float", "D": "double"}

// parameters returns the simple names of a method's erased parameter types.
func (m *method) parameters() []string {
	var names []string
	list, _, _ := strings.Cut(m.descriptor, ")")
	for _, p := range parameter.FindAllStringSubmatch(list, -1) {
		simple := strings.TrimLeft(p[2][strings.LastIndexAny(p[2], "/$")+1:], "0123456789")
		names = append(names, simple+primitives[p[3]]+strings.Repeat("[]", len(p[1])))
	}
	return names
}
