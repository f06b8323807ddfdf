package ingest_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
)

func TestALibraryLinksAgainWhatAsksAboutIt(t *testing.T) {
	const repository = "src/main/java/shop/Orders.java"
	files := ingesttest.Files(`
-- pom.xml --
<project><groupId>shop</groupId><artifactId>shop</artifactId><dependencies>
<dependency><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-web</artifactId></dependency>
</dependencies></project>
-- src/main/java/shop/App.java --
package shop;
@org.springframework.boot.autoconfigure.SpringBootApplication public class App {}
-- src/main/java/shop/Order.java --
package shop;
@jakarta.persistence.Entity public class Order { @jakarta.persistence.Id Long id; }
-- ` + repository + ` --
package shop;
public interface Orders extends org.springframework.data.jpa.repository.JpaRepository<Order, Long> {}
`)
	exposed := maps.Clone(files)
	exposed["pom.xml"] = []byte(strings.Replace(string(files["pom.xml"]), "starter-web", "starter-data-rest", 1))
	for _, states := range [][2]map[string][]byte{{files, exposed}, {exposed, files}} {
		base, cold := ingesttest.Link(t, states[0]), ingesttest.Link(t, states[1])
		if cmp.Equal(base.PartOf(repository), cold.PartOf(repository)) {
			t.Fatal("the library makes no difference")
		}
		updated, err := ingest.Index{}.Overlay(t.Context(), base, []source.Edit{{OldPath: "pom.xml", NewPath: "pom.xml", Old: states[0]["pom.xml"], New: states[1]["pom.xml"]}})
		if err != nil {
			t.Fatal(err)
		}
		for file := range files {
			if diff := cmp.Diff(cold.PartOf(file), updated.PartOf(file)); diff != "" {
				t.Errorf("%s (-cold +updated):\n%s", file, diff)
			}
		}
	}
}
