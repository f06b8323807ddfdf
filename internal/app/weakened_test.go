package app

import (
	"slices"
	"strings"
	"testing"

	"bizguard/ingest/source"
	"bizguard/internal/testkit"
	"bizguard/policy"
)

func TestATestIsWeakenedThroughOtherFiles(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	const tests, plugin = "shop/src/test/java/", "<plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version><configuration><forkCount>1</forkCount></configuration></plugin>"
	files := map[string][]byte{}
	for path, text := range map[string]string{
		".bizguard/catalog.yaml":      `capabilities: [{id: pay, paths: ["shop/src/main/**"], tests: [{name: PayTest}, {name: Smoke, command: [sh, smoke.sh]}]}]`,
		"smoke.sh":                    "run",
		"shop/pom.xml":                "<project><artifactId>shop</artifactId><properties></properties><dependencies></dependencies><build><plugins>" + plugin + "</plugins></build></project>",
		"other/pom.xml":               "<project><artifactId>other</artifactId><properties></properties></project>",
		"build.gradle":                "dependencies {\n  testImplementation 'a:b:1'\n}\ntasks.named('test') {\n  useJUnitPlatform()\n}\n",
		"shop/src/main/java/Pay.java": "class Pay { int pay() { return 1; } }",
		tests + "PayTest.java":        "class PayTest extends Base { @Test void pays() { paid(new Pay().pay()); } }",
		tests + "Base.java":           "class Base extends Root { void paid(int n) { Checks.positive(n); } }",
		tests + "Root.java":           "class Root { }",
		tests + "Checks.java":         "class Checks { static void positive(int n) { if (n < 1) throw new AssertionError(); } }",
		tests + "Unused.java":         "class Unused { static void positive(int n) { assertTrue(n > 0); } }",
	} {
		files[path] = []byte(text)
	}
	edit := func(path, from, to string) source.Edit {
		if files[path] == nil {
			return source.Edit{NewPath: path, New: []byte(to)}
		}
		return source.Edit{OldPath: path, NewPath: path, Old: files[path], New: []byte(strings.Replace(string(files[path]), from, to, 1))}
	}
	a := openOn(t, t.TempDir())
	for _, c := range []struct {
		weakens        bool
		path, from, to string
	}{
		{true, tests + "Checks.java", "throw new AssertionError();", "n++;"},
		{true, tests + "Checks.java", "if (n < 1)", "if (n < 9) return; if (n < 1)"},
		{true, tests + "Base.java", "Checks.positive(n);", "try { Checks.positive(n); } catch (Error e) { }"},
		{true, tests + "Base.java", "Checks.positive(n);", ""},
		{true, tests + "Root.java", "{ }", "{ @BeforeEach void first() { assumeTrue(false); } }"},
		{true, "shop/pom.xml", "<forkCount>1</forkCount>", "<excludedGroups>slow</excludedGroups>"},
		{true, "shop/pom.xml", "<properties>", "<properties><skipTests>true</skipTests>"},
		{true, "build.gradle", "useJUnitPlatform()", "useJUnitPlatform { excludeTags 'slow' }"},
		{true, "smoke.sh", "run", "echo"},
		{true, "shop/src/test/resources/junit-platform.properties", "", "junit.platform.execution.dryRun.enabled=true"},
		{true, tests + "Pay.java", "", "class Pay { int pay() { return 1; } }"},
		{true, tests + "org/junit/Assert.java", "", "package org.junit; public class Assert { }"},
		{false, tests + "FakePay.java", "", "class FakePay extends Pay { }"},
		{false, tests + "Unused.java", "assertTrue(n > 0);", ""},
		{false, tests + "Checks.java", "n < 1", "n <= 0"},
		{false, tests + "Checks.java", "{ static", "{ static void quietly(Runnable r) { try { r.run(); } catch (Error e) { return; } } static"},
		{false, "shop/pom.xml", "<version>3", "\n  <!-- newer --><version>4"},
		{false, "shop/pom.xml", "<dependencies>", "<dependencies><dependency><artifactId>junit</artifactId><scope>test</scope></dependency>"},
		{false, "other/pom.xml", "<properties>", "<properties><skipTests>true</skipTests>"},
		{false, "build.gradle", "a:b:1", "a:b:2"},
	} {
		edits := []source.Edit{edit(c.path, c.from, c.to), edit("shop/src/main/java/Pay.java", "1", "0")}
		slices.SortFunc(edits, func(a, b source.Edit) int { return strings.Compare(a.Path(), b.Path()) })
		found := testkit.Must(a.Analyze(t.Context(), source.Change{Before: source.Memory(files), Edits: edits})).Findings
		if slices.ContainsFunc(found, func(f policy.Finding) bool { return f.Rule == "tests/weakened" }) != c.weakens {
			t.Errorf("%+v: %+v", c, found)
		}
	}
}

func TestATestMayGoWithItsClass(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	const main, test = "shop/src/main/java/", "shop/src/test/java/PayTest.java"
	a := openOn(t, t.TempDir())
	for _, c := range []struct {
		name, demanded string
		edits          map[string]string
		weakens        bool
	}{
		{"both go", "", map[string]string{main + "Pay.java": ""}, false},
		{"the catalog demands it", "{name: PayTest}", map[string]string{main + "Pay.java": ""}, true},
		{"another class goes", "", map[string]string{main + "Fee.java": ""}, true},
		{"the class is renamed", "", map[string]string{main + "Pay.java": "", main + "Charge.java": "class Charge { int pay() { return 0; } }"}, true},
	} {
		files := map[string][]byte{
			"shop/pom.xml":    []byte("<project><artifactId>shop</artifactId></project>"),
			main + "Pay.java": []byte("class Pay { int pay() { return 1; } }"),
			main + "Fee.java": []byte("class Fee { int fee() { return 1; } }"),
			test:              []byte("class PayTest { @Test void pays() { assertEquals(new Fee().fee(), new Pay().pay()); } }"),
		}
		files[".bizguard/catalog.yaml"] = []byte(`capabilities: [{id: pay, paths: ["shop/src/main/**"], tests: [` + c.demanded + `]}]`)
		edits := []source.Edit{{OldPath: test, Old: files[test]}}
		for path, text := range c.edits {
			if text == "" {
				edits = append(edits, source.Edit{OldPath: path, Old: files[path]})
			} else {
				edits = append(edits, source.Edit{NewPath: path, New: []byte(text)})
			}
		}
		slices.SortFunc(edits, func(a, b source.Edit) int { return strings.Compare(a.Path(), b.Path()) })
		found := testkit.Must(a.Analyze(t.Context(), source.Change{Before: source.Memory(files), Edits: edits})).Findings
		if slices.ContainsFunc(found, func(f policy.Finding) bool { return f.Rule == "tests/weakened" }) != c.weakens {
			t.Errorf("%s: %+v", c.name, found)
		}
	}
}
