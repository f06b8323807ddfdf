package knowledge

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"bizguard/ingest/source"
)

func load(t *testing.T, documents map[string]string) *Corpus {
	files := map[string][]byte{}
	for name, text := range documents {
		files[".bizguard/knowledge/"+name+".md"] = []byte(text)
	}
	corpus, err := Load(source.Memory(files), func(text string) string { return strings.ReplaceAll(text, "hunter2", "***") })
	if err != nil {
		t.Fatal(err)
	}
	return corpus
}

func outline(passages []*Passage) (lines []string) {
	for _, p := range passages {
		lines = append(lines, fmt.Sprintf("%d %s %v: %s", p.line, p.context(), p.Roles, p.text))
	}
	return lines
}

func TestEveryWayOfSavingGivesTheSamePassages(t *testing.T) {
	const clean = "---\nroles: [Audit]\ndate: 2020-01-01\n---\n# Gebühr #\nintro hunter2\n\nUsage\n-----\n```sh\n# no heading\n```\n### Deep\n\n#tag\n## C#\nend"
	want := []string{"6 Gebühr [audit]: intro ***", "10 Gebühr: Usage [audit]: ```sh\n# no heading\n```", "15 Gebühr: Usage: Deep [audit]: #tag", "17 Gebühr: C# [audit]: end"}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, clean + "\n\n", "\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.Replace(clean, "---\n", "--- \n", 2), strings.Replace(clean, "roles: [Audit]", "Role: audit", 1)} {
		if got := outline(load(t, map[string]string{"a": text}).Passages); !slices.Equal(got, want) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestDoubtfulFrontMatterHidesTheDocument(t *testing.T) {
	for _, front := range []string{"---\nroles: [audit\n---", "---\nroles: audit", "---\nrolse: audit\n---", "---\nroles: {audit: true}\n---",
		"---\nroles: [[audit]]\n---", "---\nroles:audit\n---", "---\nroles: audit\nrole: []\n---", "---\nroles: ','\n---", "---\nexpires: soon\n---",
		"+++\nroles = ['audit']\n+++", "---\ntitle: a: b\nroles: audit\n---", "# Large\n" + strings.Repeat("x", MaxDocumentSize)} {
		if corpus := load(t, map[string]string{"a": front + "\n# Title\ntext"}); len(corpus.Passages) > 0 || len(corpus.Problems) == 0 {
			t.Errorf("%.40q gave %d passages and %v", front, len(corpus.Passages), corpus.Problems)
		}
	}
}

func TestFilters(t *testing.T) {
	corpus := load(t, map[string]string{
		"plain": "text", "audit": "\n---\nroles: audit, legal\n---\ntext", "orders": "---\nscope: Orders\n---\ntext", "v1": "---\nrevision: 0123456789abcdef\n---\ntext",
		"expiring": "---\nexpires: 2030-06-30\n---\ntext", "draft": "---\nstatus: Draft\n---\ntext",
		"nygard": "# 1. Queue\n## Status\nSuperseded by 2\n## Decision\ntext", "madr": "# Queue\n* **Status:** rejected", "accepted": "# Q\n## Status\nAccepted\n## Decision\ntext",
	})
	lastDay := time.Date(2030, 6, 30, 23, 0, 0, 0, time.UTC)
	for want, filter := range map[string]Filter{
		"accepted expiring orders plain v1":                   {Now: lastDay, Revision: "0123456", Scopes: []string{"orders"}},
		"accepted audit orders plain v1":                      {Now: lastDay.Add(time.Hour), Roles: []string{"Legal"}},
		"accepted expiring plain":                             {Scopes: []string{"billing"}, Revision: "0123"},
		"accepted draft expiring madr nygard orders plain v1": {Retired: true, Now: lastDay.Add(time.Hour)},
	} {
		var got []string
		for _, p := range corpus.Visible(filter) {
			got = append(got, p.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: %v, want %s", filter, got, want)
		}
	}
}

func TestLongSectionsAreCutWithoutLoss(t *testing.T) {
	for _, unit := range []string{"A sentence. ", "库存", "line\n", "paragraph\n\n"} {
		text, joined := strings.Repeat(unit, 900), ""
		for _, p := range load(t, map[string]string{"a": text}).Passages {
			if joined += p.text; len(p.text) > maxPassage || !utf8.ValidString(p.text) {
				t.Fatalf("%q", p.text)
			}
		}
		if strings.Join(strings.Fields(joined), "") != strings.Join(strings.Fields(text), "") {
			t.Errorf("%q lost text", unit)
		}
	}
}

func TestWants(t *testing.T) {
	for file, want := range map[string]bool{".bizguard/knowledge/a/b.md": true, "shop/.bizguard/knowledge/a.MD": true, "docs/ADRs/0001-x.md": true,
		"ops/post-mortems/2020/a.md": true, "doc/architecture/decisions/1.md": true, "README.md": false, "docs/adr/template.md": false,
		"docs/adr/a.png": false, ".bizguard/a.md": false, "node_modules/x/adr/a.md": false} {
		if Wants(file) != want {
			t.Error(file)
		}
	}
}
