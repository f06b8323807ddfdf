package data_test

import (
	"fmt"
	"slices"
	"testing"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

func TestDatabaseIdentity(t *testing.T) {
	for name, c := range map[string]struct{ first, second, compose, wantA, wantB string }{
		"one address":       {"jdbc:mysql://localhost:3306/shop?ssl=1", "jdbc:mysql://127.0.0.1/shop", "", "shop", "shop"},
		"two names":         {"jdbc:mysql://db/one", "jdbc:mysql://db/two", "", "one", "two"},
		"two hosts":         {"jdbc:mysql://x/shop", "jdbc:mysql://y/shop", "", "a", "b"},
		"two schemas":       {"jdbc:postgresql://db/shop?currentSchema=x", "jdbc:postgresql://db/shop", "", "shop.x", "shop"},
		"in memory":         {"jdbc:h2:mem:shop", "jdbc:h2:mem:shop", "", "a", "b"},
		"not set":           {"${URL}", "${URL}", "", "a", "b"},
		"set by containers": {"${URL}", "${URL}", "jdbc:mysql://db/shop jdbc:mysql://db/shop", "shop", "shop"},
		"deployed apart":    {"${URL:jdbc:mysql://db/shop}", "${URL:jdbc:mysql://db/shop}", "jdbc:mysql://x/shop jdbc:mysql://y/shop", "a", "b"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string][]byte{}
			for service, url := range map[string]string{"a": c.first, "b": c.second} {
				files[service+"/pom.xml"] = []byte("<project><artifactId>" + service + "</artifactId></project>")
				files[service+"/src/main/resources/application.properties"] = []byte("spring.datasource.url=" + url)
				files[service+"/src/main/java/App.java"] = []byte(`@org.springframework.boot.autoconfigure.SpringBootApplication class App {
					org.springframework.jdbc.core.JdbcTemplate jdbc;
					public static void main(String[] a) { new App().jdbc.update("delete from orders"); } }`)
			}
			var a, b string
			if n, _ := fmt.Sscan(c.compose, &a, &b); n > 0 {
				files["compose.yaml"] = fmt.Appendf(nil, "services:\n  a: {build: a, environment: {URL: %q}}\n  b: {build: b, environment: {URL: %q}}\n", a, b)
			}
			var got []string
			for _, e := range ingesttest.Link(t, files).Graph().EdgesOfType(graphdb.Writes) {
				got = append(got, e.To)
			}
			if want := []string{"db://" + c.wantA + "/orders", "db://" + c.wantB + "/orders"}; !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestScriptsDeclareWhatOutlastsThem(t *testing.T) {
	var got []string
	for _, n := range ingesttest.Link(t, ingesttest.Files(`
-- shop/src/main/resources/db/migration/V10__c.sql --
alter table sales drop column spare;
-- shop/src/main/resources/db/migration/V2__b.sql --
alter table orders rename to sales;
alter table sales add spare int, add total bigint;
-- shop/src/main/resources/db/migration/V1__a.sql --
create table orders (id int);
`)).Graph().NodesOfType(graphdb.Table, graphdb.Column) {
		got = append(got, n.ID+" "+n.Detail)
	}
	slices.Sort(got)
	if want := []string{"db://shop/sales ", "db://shop/sales#id int", "db://shop/sales#total bigint"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
