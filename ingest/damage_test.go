package ingest_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

const soundSystem = `
-- stock/pom.xml --
<project><groupId>g</groupId><artifactId>stock</artifactId></project>
-- stock/src/main/java/App.java --
@SpringBootApplication @RestController class App { @GetMapping("/count") int count() { return left(); } int left() { return 0; } }
-- stock/src/main/resources/db/migration/V1__items.sql --
create table item (id bigint primary key);
-- shop/src/main/resources/application.yml --
stock.url: http://stock
-- shop/src/main/java/App.java --
@SpringBootApplication class App {
  org.springframework.web.client.RestTemplate rest;
  @Value("${stock.url}") String url;
  void buy() { rest.getForObject(url + "/count", String.class); }
}
`

func TestMalformedFileCostsOnlyItsOwnFacts(t *testing.T) {
	sound := ingesttest.Files(soundSystem)
	before := ingesttest.Link(t, sound)
	if len(before.Graph().EdgesOfType(graphdb.Requests)) != 1 || len(before.Graph().Unknowns()) > 0 {
		t.Fatal("the sound system does not link", before.Graph().Unknowns())
	}
	for path, text := range map[string]string{
		"shop/src/main/resources/application-dev.yml": "stock:\n  url: [http://other\n bad: }",
		"compose.yaml":                                      "services:\n  shop:\n    build: [shop\n  ports: \"1",
		"k8s/shop.yaml":                                     "apiVersion: apps/v1\nkind: Deployment\nspec: {template: [",
		"stock/src/main/resources/api.yaml":                 "openapi: 3.0.3\npaths:\n  /count: {get: [\n",
		"stock/src/main/resources/api.json":                 `{"openapi": "3.0.3", "paths": {`,
		"other/pom.xml":                                     "<project><artifactId>other</artifactId><dependencies></project",
		"stock/src/main/resources/ItemMapper.xml":           `<mapper namespace="ItemMapper"><select id="all">select * from item</mapper`,
		"stock/src/main/resources/db/changelog/master.xml":  `<databaseChangeLog><changeSet id="1"><createTable </databaseChangeLog>`,
		"stock/src/main/resources/db/migration/V2__bad.sql": "create table (broken 'text;\n",
		"stock/src/main/proto/stock.proto":                  "syntax = \"proto3\";\nservice Stock { rpc Count(",
		"stock/src/main/avro/item.avsc":                     `{"type": "record", "name": `,
		"sql/nacos.sql":                                     "insert into config_info values (1,'shop.yml','G','stock: [\\n a: }');",
	} {
		t.Run(path, func(t *testing.T) {
			files := maps.Clone(sound)
			files[path] = []byte(text)
			after := ingesttest.Link(t, files)
			for other := range sound {
				if diff := cmp.Diff(before.PartOf(other), after.PartOf(other)); diff != "" {
					t.Errorf("%s changed:\n%s", other, diff)
				}
			}
			unknowns := after.Graph().Unknowns()
			if len(unknowns) == 0 || slices.ContainsFunc(unknowns, func(u graphdb.Unknown) bool {
				return u.File != path || u.Line < 1 || strings.TrimSpace(u.Message) == ""
			}) {
				t.Errorf("unknowns: %+v", unknowns)
			}
		})
	}
}
