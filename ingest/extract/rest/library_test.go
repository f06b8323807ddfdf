package rest_test

import (
	"slices"
	"testing"

	"bizguard/ingest/extract/rest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/link"
)

func TestSharedClientLinksOnlyItsUsers(t *testing.T) {
	service := func(name, code string) string {
		return "-- " + name + "/pom.xml --\n<project><groupId>g</groupId><artifactId>" + name + "</artifactId><dependencies>" +
			"<dependency><groupId>g</groupId><artifactId>api</artifactId></dependency></dependencies></project>\n" +
			"-- " + name + "/src/main/java/App.java --\n" + application + code + "\n"
	}
	s := ingesttest.Link(t, ingesttest.Files(`
-- api/pom.xml --
<project><groupId>g</groupId><artifactId>api</artifactId></project>
-- api/src/main/java/StockApi.java --
@FeignClient("stock") interface StockApi { @GetMapping("/count") int count(); }
class Facade { StockApi api; int count() { return api.count(); } }
`+service("stock", "@RestController class Stock implements StockApi { public int count() { return 0; } }")+
		service("direct", "class Use { int f(StockApi api) { return api.count(); } }")+
		service("indirect", "class Use { int f(Facade facade) { return facade.count(); } }")+
		service("idle", "")))
	var users []string
	for _, port := range s.Program().AllPorts(link.Requests, rest.HTTP) {
		users = append(users, port.Service+">"+port.Node)
	}
	if slices.Sort(users); !slices.Equal(users, []string{"direct>http://stock/GET/count", "indirect>http://stock/GET/count"}) {
		t.Error(users)
	}
}
