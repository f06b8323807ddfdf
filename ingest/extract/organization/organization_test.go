package organization_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/graphdb"
	"bizguard/ingest/extract/organization"
	"bizguard/ingest/ingesttest"
)

const owned = `
-- hub/.github/CODEOWNERS --
# comment
*            @acme/all
*.sql        dba@acme.example   # inline comment
/docs/*      @writers
build/logs/  @ops
my\ files/   @spaces
/free/
/oops        nobody
-- hub/CODEOWNERS --
* @shadowed
-- lab/.gitlab/CODEOWNERS --
* @base
[Backend][2] @backend
*.java
internal/Secret.java @security
!Generated.java
Gen*.java @late
^[Style]
* @style
-- pay/pom.xml --
<project><artifactId>pay</artifactId></project>
-- pay/src/main/java/App.java --
@SpringBootApplication class App { public static void main(String[] a) {} }
-- pay/catalog-info.yaml --
apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: payments}
spec: {owner: "group:default/money"}
`

func TestOwners(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		files := ingesttest.Files(owned)
		for path, content := range files {
			files[path] = []byte(strings.ReplaceAll(string(content), "\n", newline))
		}
		s := ingesttest.Link(t, files)
		for file, want := range map[string]string{
			"hub/a/B.java": "acme/all", "hub/db/v1.sql": "dba@acme.example", "hub/docs/a.md": "writers", "hub/docs/deep/a.md": "acme/all",
			"hub/build/logs/a/b": "ops", "hub/x/build/logs/b": "acme/all", "hub/x/my files/a": "spaces", "hub/free/a": "", "hub/oops": "acme/all",
			"lab/A.java": "backend base", "lab/x/internal/Secret.java": "base security", "lab/Generated.java": "base",
			"pay/README.md": "money", "hubris/a": "",
		} {
			if got := strings.Join(organization.Owners(s.Program(), file), " "); got != want {
				t.Errorf("%s is owned by %q, want %q", file, got, want)
			}
		}
		if got := organization.ServiceOwners(s.Program(), "pay"); !slices.Equal(got, []string{"money"}) {
			t.Errorf("pay is owned by %v", got)
		}
		if unknowns := s.Graph().Unknowns(); len(unknowns) != 1 || unknowns[0].Line != 8 {
			t.Errorf("unknowns = %v, want the line without an owner", unknowns)
		}
	}
}

func TestDeclarations(t *testing.T) {
	s := ingesttest.Link(t, ingesttest.Files(`
-- src/main/java/Till.java --
import org.springframework.data.repository.CrudRepository;
enum Status { NEW, PAID }
class Order { Status status; }
interface Orders extends CrudRepository<Order, Long> {}
class Till {
  Orders orders;
  void check() {}
  void pay(Order o) { check(); o.status = Status.PAID; orders.save(o); }
}
-- src/main/java/report/Report.java --
class Report { void copy() {} }
-- .bizguard/catalog.yaml --
capabilities:
  - {id: paying, owner: money, symbols: [Till.pay, Till.gone], paths: ["src/**/report/*"]}
edges:
  - {from: Report.copy, to: Order.status}
-- .bizguard/policies/pay.yaml --
rules:
  - {id: checked, effect: {call: Orders.save}, requires: [{guard: {call: Till.check}}]}
  - {id: life, requires: [{transitions: {field: Order.status, allow: {NEW: [PAID]}}}]}
`))
	var got []string
	short := func(id string) string { return id[strings.LastIndexByte(id, '/')+1:] }
	for _, e := range s.Graph().EdgesOfType(graphdb.Owns, graphdb.RealizedBy, graphdb.Declared) {
		got = append(got, short(e.From)+" "+string(e.Type)+" "+short(e.To))
	}
	for _, u := range s.Graph().Unknowns() {
		got = append(got, u.Code+" "+u.Detail)
	}
	slices.Sort(got)
	want := []string{
		"NEW REALIZED_BY Status#NEW", "PAID REALIZED_BY Status#PAID", "Report#copy() DECLARED Order#status", "UNKNOWN_NAME Till.gone",
		"checked REALIZED_BY Till#check()", "checked REALIZED_BY Till#pay(Order)", "life REALIZED_BY Till#pay(Order)",
		"money OWNS paying", "paying REALIZED_BY Report#copy()", "paying REALIZED_BY Till#pay(Order)",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
