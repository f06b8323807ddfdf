package main

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"bizguard/policy"
)

// numbered repeats a text, with # counting from 0 and ~ from 1.
func numbered(text string, count int) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.NewReplacer("#", strconv.Itoa(i), "~", strconv.Itoa(i+1)).Replace(text))
	}
	return out.String()
}

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func TestFilesPastALimitAreRefusedByName(t *testing.T) {
	const api = "openapi: 3.0.0\ninfo: {title: x}\ncomponents:\n  schemas:\n"
	files := map[string]string{
		couponPackage + "Deep.java":               "class Deep { int x = " + nested("(", "1", ")", 50_000) + "; }",
		couponPackage + "Large.java":              "class Large {}" + strings.Repeat("\n", 9<<20),
		couponResources + "application-a.yml":     "a: " + nested("[", "", "]", 201),
		couponResources + "application-b.yml":     "a0: &a0 [x]\n" + numbered("a~: &a~ [*a#, *a#]\n", 60),
		couponResources + "Mapper.xml":            `<mapper namespace="a">` + nested("<if>", "", "</if>", 50_000) + "</mapper>",
		couponResources + "a.avsc":                nested(`{"type": "array", "items": `, `"int"`, "}", 50_000),
		couponResources + "a.proto":               nested("message A {", "", "}", 15_000),
		couponResources + "api.yaml":              api + numbered("    S#: {allOf: [{$ref: 'api.yaml/S~'}]}\n", 3000),
		couponResources + "db/migration/V3__.sql": "create view v as " + nested("select * from (", "select 1", ")", 50_000),
		".bizguard/policies/deep.yaml":            "rules: " + nested("[", "", "]", 50_000),
	}
	p := newProject(t)
	p.save(files)
	d := p.judge("")
	for file := range files {
		if !slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return f.File == file && f.Decision == policy.CheckIncomplete }) {
			t.Errorf("%s is not refused: %s", file, gist(d))
		}
	}
}

// Each of these is small, and costs without end where a bound is missing.
func TestCodeThatExplodesHidesNoViolation(t *testing.T) {
	const call = `new org.springframework.web.client.RestTemplate().getForObject(s, String.class);`
	p := newProject(t)
	files := map[string]string{couponResources + "application.properties": "spring.application.name=${a:" + nested("${a:", "", "}", 500_000) + "}"}
	for name, code := range map[string]string{
		"Generic":   `class G<T> { public G<G<T>> a; public G<java.util.List<T>> b; } @RestController class Generic { @GetMapping("/g") G<String> f() { return null; } }`,
		"Inferred":  "class Inferred<A, B> { <T> Inferred<T, T> two(T x) { return null; } void f(String v0) {" + numbered("var v~ = two(v#);", 80) + "} }",
		"Composed":  numbered("@A~ @interface A# {}\n", 3000),
		"Inherited": numbered("interface I# extends I~, J~ {} interface J# extends I~, J~ {}\n", 100) + "interface I100 extends I0 {}",
		"Assigned":  `class Assigned { void f(int n) { String s = "a";` + numbered(`if (n == #) s += "#";`, 3000) + call + "} }",
		"Doubled":   `class Doubled { void f() { String s0 = "a";` + numbered("String s~ = s# + s#;", 80) + "String s = s80;" + call + "} }",
	} {
		files[couponPackage+name+".java"] = "package com.example.coupon; import org.springframework.web.bind.annotation.*;\n" + code
	}
	p.save(files)
	p.apply("drop-idempotency-check")
	if d := p.judge(""); d.Decision != policy.Block {
		t.Errorf("got %s", gist(d))
	}
}
