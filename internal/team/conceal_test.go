package team

import (
	"reflect"
	"strings"
	"testing"

	"bizguard/ingest"
)

func TestConcealLeavesFactsAndTakesSecrets(t *testing.T) {
	for path, text := range map[string]string{
		"src/main/resources/application.yml": "spring:\n  application:\n    name: hunter1\n  datasource:\n    username: hunter1\n" +
			"    password: hunter1 # the same\r\n    url: \"jdbc:mysql://db/shop?password=hunter2&ssl=true\"\n#   password: hunter2\n  token: ${TOKEN:hunter2}\n",
		"src/main/resources/application.properties": "spring.application.name=hunter1\nshop.api-key = hunter2\nshop.uri=mongodb://me:hunter2@db/shop\n",
		"docker-compose.yml":                        "services:\n  hunter1:\n    image: shop\n    environment:\n      - DB_PASSWORD=hunter2\n      - \"API_TOKEN=hunter2\"\n",
		"k8s/shop.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: hunter1\nspec:\n  template:\n    spec:\n      containers:\n" +
			"        - name: shop\n          image: shop\n          env:\n            - name: DB_PASSWORD\n              value: 'hunter2'\n",
		"k8s/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: hunter1\nstringData:\n  password: hunter2\n  db: hunter2\n",
	} {
		got := string(Conceal(path, []byte(text)))
		if strings.Contains(got, "hunter2") || strings.Contains(got, "password: hunter1") || !strings.Contains(got, "hunter1") {
			t.Errorf("%s:\n%s", path, got)
		}
		if !reflect.DeepEqual(ingest.Read(path, []byte(got)), ingest.Read(path, []byte(text))) {
			t.Errorf("%s: the facts changed:\n%s", path, got)
		}
	}
}
