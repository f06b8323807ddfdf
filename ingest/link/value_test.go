package link_test

import (
	"strings"
	"testing"

	"bizguard/ingest/ingesttest"
	"bizguard/ingest/link"
)

func TestStrings(t *testing.T) {
	for code, want := range map[string]string{
		`use(Paths.BASE + "/" + id);`:                                            "/api/?",
		`String u = ""; if (flag) u = "a"; else u = "b"; use(u + 1);`:            "a1|b1",
		`String u = "a"; if (flag) u += "x"; use(u); u = "later";`:               "a|ax",
		`String u = "a"; other(u); u = "b"; use(u);`:                             "b",
		`String u = "a"; while (flag) { u = u + "x"; } use(u);`:                  "?x|a|ax",
		`use(host("orders") + "/x");`:                                            "http://orders/x",
		`use(injected + "/x");`:                                                  "${orders.url:http://o}/x",
		`use(String.format("%s/%d%%", Paths.BASE, count()));`:                    "/api/?%",
		`StringBuilder b = new StringBuilder("a"); b.append("b"); use(b + "");`:  "ab",
		`use(Topic.PAID.getName() + Topic.PAID.name());`:                         "order-paidPAID",
		`use(switch (id) { case "1" -> "one"; default -> { yield "other"; } });`: "one|other",
		`use(loop());`: "?x",
	} {
		s := ingesttest.Link(t, ingesttest.Files(`
-- A.java --
import org.springframework.beans.factory.annotation.Value;
interface Paths { String BASE = "/a" + "pi"; }
enum Topic { PAID("order-paid"); final String name; Topic(String n) { name = n; } String getName() { return name; } }
class A {
  @Value("${orders.url:http://o}") String injected;
  String host(String name) { return "http://" + name; }
  String loop() { return loop() + "x"; }
  void run(String id, boolean flag) { `+code+` }
}`))
		body := s.Program().Classes("A")[0].Named("run")[0].Body()
		got := "no call"
		for _, call := range body.Calls {
			if call.Text == "use" {
				got = strings.ReplaceAll(strings.Join(body.Strings(call.Args()[0]), "|"), link.Hole, "?")
			}
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}

func TestComposedAndInheritedAnnotations(t *testing.T) {
	s := ingesttest.Link(t, ingesttest.Files(`
-- A.java --
import org.web.*;
@Mapping(method = "POST") @interface Post { @AliasFor(annotation = Mapping.class, attribute = "path") String value() default ""; }
interface Api { String PATH = "/pay"; @Post(PATH + "/now") void pay(); }
class A implements Api { public void pay() {} }`))
	a := s.Program().Classes("A")[0].Named("pay")[0].Inherited("org.web.Mapping")
	if got := a.Text("method") + " " + a.Text("value", "path"); got != "POST /pay/now" || a.Line() != 3 {
		t.Errorf("got %q at line %d", got, a.Line())
	}
}
