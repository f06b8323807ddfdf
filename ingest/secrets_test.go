package ingest_test

import (
	"bytes"
	"io/fs"
	"os"
	"testing"

	"bizguard/graphdb"
	"bizguard/ingest"
	"bizguard/ingest/ingesttest"
	"bizguard/ingest/source"
)

// Every secret here holds "hush".
const systemWithSecrets = `
-- shop/src/main/resources/application.yml --
spring.datasource: {password: hush1, url: "jdbc:mysql://db/shop?user=a&password=hush2"}
pay: {url: "https://user:hush3@pay.example.com/v1?api_key=hush4", client-secret: "${SECRET:hush5}", accessKeyId: hush6}
jaas: 'LoginModule required username="a" password="hush7";'
options: -Dtrust.password=hush8
json: '{"password": "hush9"}'
header: Bearer hush10hush10hush10hush10
hook: https://chat.example.com/hooks/hush24Zq7Lk2Pw9Xv4Tb8Nm3Rc6Yd
secrets: {signing: hush11}
spring.cloud.gateway.routes:
  - uri: https://pay.example.com
    filters: ["AddRequestHeader=Authorization, Basic hush12"]
-- shop/src/main/resources/application-dev.properties --
redis.auth=hush13
redis.url=redis://:hush14@cache:6379
-- shop/src/main/resources/application-broken.yml --
password: "hush15
a: [
-- shop/pom.xml --
<project><artifactId>shop</artifactId><properties><db.password>hush16</db.password></properties></project>
-- compose.yaml --
services:
  shop: {build: shop, environment: [DB_PASS=hush17], command: --password=hush18}
-- k8s/shop.yaml --
apiVersion: v1
kind: Secret
stringData: {anything: hush19}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  API_TOKEN: hush20
  application.yml: "db: {password: hush21}"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec: {template: {spec: {containers: [{name: shop, env: [{name: DB_PASSWORD, value: hush22}]}]}}}
-- sql/nacos.sql --
insert into config_info values (1,'shop-dev.yml','G','db:\n  password: hush23\n');
-- shop/src/main/java/App.java --
@SpringBootApplication class App {
  org.springframework.web.client.RestTemplate rest;
  @Value("${pay.url}") String url;
  void pay() { rest.delete(url); }
}
`

func TestSecretsOfSettingsAreNeverStored(t *testing.T) {
	dir := t.TempDir()
	s, err := ingest.Index{Dir: dir}.Snapshot(t.Context(), source.Memory(ingesttest.Files(systemWithSecrets)))
	if err != nil || len(s.Graph().EdgesOfType(graphdb.Requests)) != 1 {
		t.Fatal("the call is not linked", err)
	}
	var stored []byte
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(os.DirFS(dir), path)
			stored = append(stored, content...)
		}
		return err
	})
	if err != nil || !bytes.Contains(stored, []byte("jdbc:mysql://db/shop")) {
		t.Fatal("the index cannot be searched as text", err)
	}
	for _, after := range bytes.Split(stored, []byte("hush"))[1:] {
		t.Errorf("stored: hush%.2s", after)
	}
}
