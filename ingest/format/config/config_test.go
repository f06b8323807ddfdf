package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       []Entry
	}{
		{"application.yml", "name: @project.artifactId@\nroutes:\n  - uri: lb://a\n    to: [x]\nmail: a@b.org\n---\nspring.config.activate.on-profile: dev\nempty:\n", []Entry{
			{"name", "${project.artifactId}", 1, "", ""}, {"routes[0].uri", "lb://a", 3, "", ""}, {"routes[0].to[0]", "x", 4, "", ""}, {"mail", "a@b.org", 5, "", ""},
			{"spring.config.activate.on-profile", "dev", 7, "dev", ""}, {"empty", "", 8, "dev", ""}}},
		{"application-prod.properties", "# c\r\na\\:b = http\\://x\\\r\n   /y\r\n%test.c:\\u00e9\\d\r\nd e\r\n#---\r\nspring.profiles=k", []Entry{
			{"a:b", "http://x/y", 2, "prod", ""}, {"c", "éd", 4, "test", ""}, {"d", "e", 5, "prod", ""}, {"spring.profiles", "k", 7, "k", ""}}},
	} {
		got, problems := Read(c.file, []byte(c.text))
		if diff := cmp.Diff(c.want, got.Entries); diff != "" || problems != nil {
			t.Error(c.file, problems, diff)
		}
	}
}

func TestRedact(t *testing.T) {
	for key, value := range map[string]string{
		"spring.datasource.password": "hunter2", "DB_PASS": "${X:hunter2}", "pay.api-keys[0]": "hunter2",
		"uri": "mongodb://me:p@hunter2@host/db", "url": "jdbc:mysql://host/db?user=me&password=hunter2&ssl=true",
		"jaas": `Login required password="a hunter2";`, "oracle": "jdbc:oracle:thin:me/hunter2@host",
	} {
		got := Redact(key, value)
		if strings.Contains(got, "hunter2") || strings.Contains(value, "host") != strings.Contains(got, "host") || got == Redact(key, strings.Replace(value, "2", "3", 1)) {
			t.Errorf("%s: %s", key, got)
		}
	}
	for key, value := range map[string]string{"order.routing-key": "paid", "token-uri": "http://auth:80/token", "password": "${DB_PASSWORD}", "codec": "a.Jackson2JsonRedisSerializerForV2"} {
		if got := Redact(key, value); got != value {
			t.Errorf("%s: %s", key, got)
		}
	}
}

func TestClaims(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"a/application-x.yml", "a: 1", true}, {"shared/orders.yml", "spring:\n  a: 1", true},
		{"k8s/application.yml", "apiVersion: v1", false}, {"chart/values.yaml", "image: x", false},
		{"src/main/resources/messages.properties", "a=b", false}, {".github/ci.yml", "spring: 1", false},
	} {
		if got := wants(c.file) && claims(c.file, []byte(c.text)); got != c.want {
			t.Errorf("%s: %v", c.file, got)
		}
	}
}
