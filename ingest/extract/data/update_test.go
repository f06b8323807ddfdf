package data_test

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/graphdb"
	"bizguard/ingest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
)

func TestUpdatedEqualsCold(t *testing.T) {
	describe := func(s *ingest.Snapshot) []any {
		g := s.Graph()
		return []any{g.EdgesOfType(graphdb.Reads, graphdb.Writes, graphdb.MapsTo), g.NodesOfType(graphdb.Table, graphdb.Column), g.Unknowns()}
	}
	archives, _ := filepath.Glob("testdata/*/*.txtar")
	for _, name := range archives {
		files := ingesttest.Files(archive(t, name) + `-- shop/pom.xml --
<project><artifactId>shop</artifactId></project>
-- shop/src/main/java/shop/App.java --
@org.springframework.boot.autoconfigure.SpringBootApplication class App { public static void main(String[] a) {} }
-- shop/src/main/resources/application.properties --
spring.datasource.url=jdbc:mysql://db/main
-- shop/src/main/resources/db/migration/V1__a.sql --
create table coupons (id int, state int); create table gift (id int);
-- shop/src/main/resources/db/migration/V2__b.sql --
alter table coupons drop column state;
-- sql/dump.sql --
create table t_order (id int, pay_price int);
`)
		whole := ingesttest.Link(t, files)
		for path, content := range files {
			fewer := maps.Clone(files)
			delete(fewer, path)
			part := ingesttest.Link(t, fewer)
			for _, step := range []struct {
				from, to *ingest.Snapshot
				edit     source.Edit
			}{{whole, part, source.Edit{OldPath: path, Old: content}}, {part, whole, source.Edit{NewPath: path, New: content}}} {
				updated, err := ingest.Index{}.Overlay(t.Context(), step.from, []source.Edit{step.edit})
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(describe(step.to), describe(updated)); diff != "" {
					t.Errorf("%s, %s (-cold +updated):\n%s", name, path, diff)
				}
			}
		}
	}
}
