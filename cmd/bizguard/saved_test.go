package main

import (
	"bytes"
	"cmp"
	"path"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"bizguard/fixtures"
	"bizguard/policy"
)

func replaced(content []byte, old, with string) []byte {
	return bytes.Replace(content, []byte(old), []byte(with), 1)
}

func savedForms() map[string]func(file string, content []byte) []byte {
	endingIn := func(ending string) func(string, []byte) []byte {
		return func(_ string, content []byte) []byte { return bytes.ReplaceAll(content, []byte("\n"), []byte(ending)) }
	}
	commented := func(words string) func(string, []byte) []byte {
		return func(file string, content []byte) []byte {
			form := map[string]string{".java": "// %", ".kt": "// %", ".proto": "// %", ".sql": "-- %", ".xml": "<!-- % -->"}[path.Ext(file)]
			return []byte(string(content) + strings.Replace(cmp.Or(form, "# %"), "%", words, 1) + "\n")
		}
	}
	return map[string]func(string, []byte) []byte{
		"crlf": endingIn("\r\n"), "cr": endingIn("\r"), "doubled cr": endingIn("\r\r\n"),
		"latin-1": commented("caf\xe9"), "gbk": commented("\x83\x9e\xbb\xdd\xc8\xaf\xd5\x5c"),
		"bom":              func(_ string, content []byte) []byte { return append([]byte("\ufeff"), content...) },
		"no final newline": func(_ string, content []byte) []byte { return bytes.TrimRight(content, "\n") },
		"utf-16": func(file string, content []byte) []byte {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(endingIn("\r\n")(file, content))
			return wide
		},
	}
}

func TestFilesAsSavedGiveTheCleanDecision(t *testing.T) {
	const rules = ".bizguard/policies/redemption.yaml"
	clean := newShop(t)
	base := clean.files()
	changes := map[string][]byte{
		redemptionService:      replaced(base[redemptionService], idempotencyCheck, "// once"),
		rules:                  replaced(base[rules], "blocking", "warning"),
		couponPackage + "É.kt": []byte("// A comment.\nclass Rule\n"),
		couponResources + "db/migration/V3__x.sql": []byte("-- Tidy.\nalter table redemption drop column status;\n"),
		couponResources + "application-prod.yml":   []byte("# Live.\ndb:\n  password: " + "Zq8vK2mXp" + "9Lw4Rt7Bn\n"),
	}
	clean.write(changes)
	want := gist(clean.check(nil))
	for _, rule := range []string{"redeem-once", "governance/weakened", "unknown/unread-logic", "schema/still-in-use", "secret/added"} {
		if !strings.Contains(want, rule) {
			t.Fatalf("the clean files give %s, without %s", want, rule)
		}
	}
	clean.undo()
	diff, _ := fixtures.Diff("rename-status-field")
	wantOfDiff := gist(clean.check(diff))
	for name, form := range savedForms() {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			save := func(files map[string][]byte) {
				for file, content := range files {
					if path.Base(file) != ".gitignore" {
						s.write(map[string][]byte{file: form(file, content)})
					}
				}
			}
			save(base)
			s.commit()
			if got := gist(s.check(diff)); got != wantOfDiff {
				t.Errorf("a clean diff gives %s, want %s", got, wantOfDiff)
			}
			save(changes)
			if got := gist(s.check(nil)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAnEditOfAGBKLiteralIsSeen(t *testing.T) {
	s := newShop(t)
	service := s.files()[redemptionService]
	s.write(map[string][]byte{redemptionService: replaced(service, `"Coupon "`, "\"\xd2\xd1\"")})
	s.commit()
	s.write(map[string][]byte{redemptionService: replaced(service, `"Coupon "`, "\"\xb7\xf1\"")})
	if got := s.check(nil); got.Decision != policy.AllowWithTests {
		t.Errorf("got %s", gist(got))
	}
}

func TestContentThatADiffLeavesOutIsNeitherAllowedNorTakenAsEmpty(t *testing.T) {
	for file, want := range map[string]policy.Verdict{
		couponResources + "db/migration/V3__x.sql":                    policy.RequireApproval,
		"coupon-contract/src/main/resources/openapi/coupon-core.yaml": policy.CheckIncomplete,
		couponResources + "static/logo.png":                           policy.Allow,
	} {
		s := newShop(t)
		s.write(map[string][]byte{file: savedForms()["utf-16"](file, []byte("drop table coupon;\n"))})
		s.git("add", "-A")
		diff := s.git("diff", "--cached")
		s.undo()
		if got := s.check(diff); got.Decision != want {
			t.Errorf("%s: got %s, want %s", file, gist(got), want)
		}
	}
}
