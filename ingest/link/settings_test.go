package link_test

import (
	"strings"
	"testing"

	"bizguard/ingest/ingesttest"
)

// The right value is always "wins", by the order that Spring Boot's reference gives.
func TestPrecedenceOfSettings(t *testing.T) {
	const profiles = "\n-- application-a.yml --\nk: wins\n-- application-b.yml --\nk: loses\n"
	on := func(expression, value string) string {
		return "\n---\nspring.config.activate.on-profile: '" + expression + "'\nk: " + value
	}
	for name, files := range map[string]string{
		"the last profile":            "spring.profiles.active: b,a" + profiles,
		"active over included":        "spring.profiles: {active: a, include: b}" + profiles,
		"a member of a group's group": "spring.profiles: {active: b, group: {b: c, c: 'a,b'}}" + profiles,
		"a renamed default":           "spring.profiles.default: a\n-- application-default.yml --\nk: loses" + profiles,
		"a file over a document":      "spring.profiles.active: a" + on("a", "loses") + profiles,
		"the config folder":           "x: y\n-- application.properties --\nk=loses\n-- config/application.yml --\nk: wins",
		"parentheses":                 "spring.profiles.active: a" + on("!(a & b)", "wins") + on("b & (c | a)", "loses"),
	} {
		archive := strings.ReplaceAll("\n-- application.yml --\n"+files, "\n-- ", "\n-- s/src/main/resources/")
		p := ingesttest.Link(t, ingesttest.Files(archive+"\n-- s/src/main/java/App.java --\n@SpringBootApplication class App {}")).Program()
		if got := p.Expand(p.Project().Services[0], "${k}"); got != "wins" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
