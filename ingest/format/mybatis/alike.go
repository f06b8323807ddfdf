package mybatis

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bizguard/ingest/format/xmlnode"
)

// Alike reports whether two mapper files differ in layout and XML comments at most. It reads their text, since a
// Mapper leaves out some of what decides a statement, such as the test of an <if>.
func Alike(a, b []byte) bool {
	one, faults := xmlnode.Parse("", a)
	other, otherFaults := xmlnode.Parse("", b)
	return len(faults)+len(otherFaults) == 0 && slices.Equal(words(nil, one), words(nil, other))
}

// A word keeps the white space of its quotes, and a line comment is one word, since it matters where it ends.
var word = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)--[^\n]*|#[^{\n][^\n]*|(?:'(?:\\.|[^'\\])*'?|"[^"]*"?|[^\s'"#-]|#\{)+|\S`)
})

func words(list []string, n *xmlnode.Node) []string {
	if n.Name == "" {
		return append(list, word().FindAllString(n.Text, -1)...)
	}
	var attributes []string
	for _, a := range n.Attributes {
		attributes = append(attributes, fmt.Sprintf(" %s=%q", a.Name.Local, a.Value))
	}
	slices.Sort(attributes)
	list = append(list, " <"+n.Name+strings.Join(attributes, ""))
	for _, child := range n.Children {
		list = words(list, child)
	}
	return append(list, " >")
}
