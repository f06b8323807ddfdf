package main

import (
	"cmp"
	"path"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"bizguard/fixtures"
	"bizguard/policy"
)

func replaced(content, old, with string) string { return strings.Replace(content, old, with, 1) }

func savedForms() map[string]func(file, content string) string {
	endingIn := func(ending string) func(string, string) string {
		return func(_, content string) string { return strings.ReplaceAll(content, "\n", ending) }
	}
	commented := func(words string) func(string, string) string {
		return func(file, content string) string {
			form := map[string]string{".java": "// %", ".kt": "// %", ".proto": "// %", ".sql": "-- %", ".xml": "<!-- % -->"}[path.Ext(file)]
			return content + replaced(cmp.Or(form, "# %"), "%", words) + "\n"
		}
	}
	return map[string]func(string, string) string{
		"crlf": endingIn("\r\n"), "cr": endingIn("\r"), "doubled cr": endingIn("\r\r\n"),
		"latin-1": commented("caf\xe9"), "gbk": commented("\x83\x9e\xbb\xdd\xc8\xaf\xd5\x5c"),
		"bom":              func(_, content string) string { return "\ufeff" + content },
		"no final newline": func(_, content string) string { return strings.TrimRight(content, "\n") },
		"utf-16": func(file, content string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(endingIn("\r\n")(file, content))
			return wide
		},
	}
}

func TestFilesAsSavedGiveTheCleanDecision(t *testing.T) {
	const rules = ".bizguard/policies/redemption.yaml"
	clean := newProject(t)
	base := map[string]string{}
	for file := range strings.FieldsSeq(clean.run("", "git", "ls-files")) {
		base[file] = clean.read(file)
	}
	changes := map[string]string{
		redemption:             replaced(base[redemption], guardLine, "// once\n"),
		rules:                  replaced(base[rules], "blocking", "warning"),
		couponPackage + "É.kt": "// A comment.\nclass Rule\n",
		couponResources + "db/migration/V3__x.sql": "-- Tidy.\nalter table redemption drop column status;\n",
		couponResources + "application-prod.yml":   "# Live.\ndb:\n  password: " + "Zq8vK2mXp" + "9Lw4Rt7Bn\n",
	}
	clean.save(changes)
	want := gist(clean.judge(""))
	for _, rule := range []string{"redeem-once", "governance/weakened", "unknown/unread-logic", "schema/still-in-use", "secret/added"} {
		if !strings.Contains(want, rule) {
			t.Fatalf("the clean files give %s, without %s", want, rule)
		}
	}
	clean.undo()
	diff, _ := fixtures.Diff("rename-status-field")
	wantOfDiff := gist(clean.judge(string(diff)))
	for name, form := range savedForms() {
		t.Run(name, func(t *testing.T) {
			s := newProject(t)
			save := func(files map[string]string) {
				for file, content := range files {
					if path.Base(file) != ".gitignore" {
						s.save(map[string]string{file: form(file, content)})
					}
				}
			}
			save(base)
			s.commit()
			if got := gist(s.judge(string(diff))); got != wantOfDiff {
				t.Errorf("a clean diff gives %s, want %s", got, wantOfDiff)
			}
			save(changes)
			if got := gist(s.judge("")); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAnEditOfAGBKLiteralIsSeen(t *testing.T) {
	s := newProject(t)
	service := s.read(redemption)
	s.save(map[string]string{redemption: replaced(service, `"Coupon "`, "\"\xd2\xd1\"")})
	s.commit()
	s.save(map[string]string{redemption: replaced(service, `"Coupon "`, "\"\xb7\xf1\"")})
	if got := s.judge(""); got.Decision != policy.AllowWithTests {
		t.Errorf("got %s", gist(got))
	}
}

func TestContentThatADiffLeavesOutIsNeitherAllowedNorTakenAsEmpty(t *testing.T) {
	for file, want := range map[string]policy.Verdict{
		couponResources + "db/migration/V3__x.sql":                    policy.RequireApproval,
		"coupon-contract/src/main/resources/openapi/coupon-core.yaml": policy.CheckIncomplete,
		couponResources + "static/logo.png":                           policy.Allow,
	} {
		s := newProject(t)
		s.save(map[string]string{file: savedForms()["utf-16"](file, "drop table coupon;\n")})
		s.git("add", "-A")
		diff := s.run("", "git", "diff", "--cached")
		s.undo()
		if got := s.judge(diff); got.Decision != want {
			t.Errorf("%s: got %s, want %s", file, gist(got), want)
		}
	}
}
