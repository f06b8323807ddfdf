package link_test

import (
	"slices"
	"testing"

	"bizguard/ingest/ingesttest"
)

func TestServicesWithNoMainClass(t *testing.T) {
	s := ingesttest.Link(t, ingesttest.Files(`
-- web/pom.xml --
<project><groupId>g</groupId><artifactId>web</artifactId><packaging>war</packaging><dependencies>
<dependency><groupId>g</groupId><artifactId>shared</artifactId></dependency></dependencies></project>
-- web/src/main/java/Orders.java --
@Path("orders") class Orders {}
-- shared/pom.xml --
<project><groupId>g</groupId><artifactId>shared</artifactId></project>
-- shared/src/main/java/Health.java --
@Path("health") class Health {}
-- image/pom.xml --
<project><groupId>g</groupId><artifactId>image</artifactId><dependencies>
<dependency><groupId>g</groupId><artifactId>web</artifactId><type>war</type></dependency></dependencies></project>
-- native/pom.xml --
<project><groupId>g</groupId><artifactId>native</artifactId><dependencies>
<dependency><groupId>io.quarkus</groupId><artifactId>quarkus-rest</artifactId></dependency></dependencies></project>
-- native/src/main/resources/application.properties --
quarkus.http.port=8081
`))
	var names []string
	for _, service := range s.Project().Services {
		names = append(names, service.Name)
	}
	if !slices.Equal(names, []string{"native", "web"}) {
		t.Error(names)
	}
}
