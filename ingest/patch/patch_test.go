package patch

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest/source"
	"bizguard/internal/problem"
)

const (
	original = "class A {\n  void pay() {\n    check();\n\n    save();\n  }\n}\n"
	header   = "--- a/src/A.java\n+++ b/src/A.java\n"
	body     = " class A {\n   void pay() {\n-    check();\n+    log();\n \n     save();\n"
	clean    = header + "@@ -1,5 +1,5 @@\n" + body
)

var changed = strings.Replace(original, "check", "log", 1)

func tree(files ...string) source.Tree {
	contents := map[string][]byte{}
	for ; len(files) > 0; files = files[2:] {
		contents[files[0]] = []byte(files[1])
	}
	return source.Memory(contents)
}

func describe(edits []source.Edit) (lines []string) {
	for _, e := range edits {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%s>%s %s>%s %s %s", e.OldPath, e.NewPath, e.Old, e.New, e.OldMode+e.NewMode, e.Opaque), " "))
	}
	return lines
}

func expect(t *testing.T, before source.Tree, text string, want ...string) {
	t.Helper()
	change, err := Layout{Root: "/srv/shop"}.Apply(before, []byte(text))
	if diff := cmp.Diff(want, describe(change.Edits)); err != nil || diff != "" {
		t.Errorf("error %v; edits (-want +got):\n%s", err, diff)
	}
}

func TestFormsGiveTheCleanResult(t *testing.T) {
	const hunk = "@@ -1,5 +1,5 @@\n" + body
	for name, text := range map[string]string{
		"clean":            clean,
		"crlf":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr":               strings.ReplaceAll(clean, "\n", "\r"),
		"bom":              "\uFEFF" + clean,
		"utf-16":           "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"no last newline":  strings.TrimSuffix(clean, "\n"),
		"blank lines":      "\n\n" + clean + "\n\n",
		"fence":            "I did this:\n- swap a call\n```diff\n" + clean + "```\nNotes:\n- none\n",
		"prose":            "Here it is.\n\n" + clean + "\nHope that helps.\n",
		"indented":         "1. Apply:\n    " + strings.ReplaceAll(clean, "\n", "\n    "),
		"counts too low":   header + "@@ -1,2 +1,2 @@\n" + body,
		"counts too high":  header + "@@ -1,9 +1,8 @@\n" + body + "\n",
		"wrong lines":      header + "@@ -40,5 +41,5 @@\n" + body,
		"bare":             header + "@@\n" + body,
		"dots":             header + "@@ ... @@\n" + body,
		"lost spaces":      header + "@@ -1,5 +1,5 @@\nclass A {\n  void pay() {\n-    check();\n+    log();\n\n    save();\n",
		"invented hashes":  "diff --git a/src/A.java b/src/A.java\nindex 1234567..89abcde 100644\n" + clean,
		"no ---":           "diff --git a/src/A.java b/src/A.java\n" + hunk,
		"signature":        clean + "-- \n2.39.5\n",
		"backup":           "--- src/A.java.orig\t2024-01-01 10:00:00 +0100\n+++ src/A.java\tTue Jan  2 2024\n" + hunk,
		"two folders":      "diff -ru before/src/A.java after/src/A.java\n--- before/src/A.java\n+++ after/src/A.java\n" + hunk,
		"copy elsewhere":   "--- ./src/A.java\n+++ /tmp/A.java\n" + hunk,
		"absolute":         "--- /srv/shop/src/A.java\n+++ /srv/shop/src/A.java\n" + hunk,
		"backslashes":      "--- a\\src\\A.java\n+++ b\\src\\A.java\n" + hunk,
		"subversion":       "Index: src/A.java\n=====\n--- src/A.java\t(revision 1)\n+++ src/A.java\t(working copy)\n" + hunk,
		"codex":            "*** Begin Patch\n*** Update File: src/A.java\n@@ class A {\n@@ void pay() {\n-    check();\n+    log();\n*** End Patch\n",
		"codex in a shell": "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: /srv/shop/src/A.java\n" + body + "*** End Patch\nEOF\n",
	} {
		t.Run(name, func(t *testing.T) {
			for _, content := range []string{original, changed} {
				expect(t, tree("src/A.java", content), text, "src/A.java>src/A.java "+original+">"+changed)
			}
			dos := strings.NewReplacer("\n", "\r\n")
			expect(t, tree("src/A.java", dos.Replace(original)), text, "src/A.java>src/A.java "+dos.Replace(original+">"+changed))
		})
	}
}

func TestKindsOfEdit(t *testing.T) {
	const plain = "--- a/f\n+++ b/f\n"
	expect(t, tree("f", "-- x\n1\nz\n"), plain+"@@ -1 +1 @@\n--- x\n+++ y\n@@ -3 +3 @@\n-z\n+w\n", "f>f -- x\n1\nz\n>++ y\n1\nw\n")
	expect(t, tree("f", "a\nb\n"), plain+"@@ -1,2 +1,3 @@\n a\n b\n+c\n", "f>f a\nb\n>a\nb\nc\n")
	expect(t, tree("f", "a\nb\nc\n"), plain+"@@ -1,2 +1,3 @@\n a\n b\n+c\n", "f>f a\nb\n>a\nb\nc\n")
	expect(t, tree("f", "a\nb\n"), plain+"@@\n a\n-b\n", "f>f a\nb\n>a\n")
	expect(t, tree("f", "a\nb\nc\n"), plain+"@@\n-c\n+C\n@@\n-a\n+A\n", "f>f a\nb\nc\n>A\nb\nC\n")
	expect(t, tree(), plain+"@@ -0,0 +1 @@\n+a\n", ">f >a\n")
	expect(t, tree("f", "a\n"), "diff --git a/f b/g\ncopy from f\ncopy to g\n", ">g >a\n")
	expect(t, tree("f", "a\n"), "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n", "f>f a\n>a\n 100644100755")
	expect(t, tree("f", "1", "g", "2"), "diff --git a/f b/g\nrename from f\nrename to g\ndiff --git a/g b/f\nrename from g\nrename to f\n", "g>f 2>2", "f>g 1>1")
	expect(t, tree("f", "\x00", "g", "a\n"),
		"diff --git a/f b/f\nindex 1111111..2222222 100644\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\nliteral 1\nIcmZPo000310RR91\n\n--- a/g\n+++ b/g\n@@\n-a\n+b\n",
		"f>f \x00>  binary:1111111..2222222", "g>g a\n>b\n")
	expect(t, tree(), "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+../x\n\\ No newline at end of file\n",
		">l > 120000 "+source.Hash([]byte("../x")))
	expect(t, tree("f", "x\nx\n", "gone", "1\n", "over", "2\n"),
		"*** Begin Patch\n*** Update File: f\n*** Move to: g\n@@\n-x\n+y\n*** End of File\n*** Delete File: gone\n*** Add File: over\n+3\n*** End Patch",
		"f>g x\nx\n>x\ny\n", "gone> 1\n>", "over>over 2\n>3\n")
}

func TestDoubtIsAnError(t *testing.T) {
	const plain = "--- a/f\n+++ b/f\n"
	files := tree("src/A.java", original, "f", "x\ny\nx\n", "g", "new\n")
	hashes := "diff --git a/src/A.java b/src/A.java\nindex " + source.Hash([]byte(original)) + ".." + source.Hash([]byte(changed)) + "\n"
	for name, c := range map[string]struct{ text, code, says string }{
		"empty":                {"\n", CodeNotADiff, "empty"},
		"prose":                {"Remove the check.\n+1\n", CodeNotADiff, "not a unified diff"},
		"no header":            {"@@ -1 +1 @@\n-x\n+z\n", CodeMalformed, "line 1 of the diff"},
		"no hunk":              {"diff --git a/f b/f\n" + plain, CodeMalformed, "no hunk"},
		"no changes":           {plain + "@@ -1 +1 @@\n[-x-]{+z+}\n", CodeMalformed, "+ or -"},
		"changes before @@":    {clean + plain + "-y\n+z\n", CodeDoesNotApply, "src/A.java"},
		"second fence":         {"```diff\n" + clean + "```\n```diff\n-y\n+z\n```\n", CodeMalformed, "in no hunk"},
		"after the signature":  {clean + "-- \n2.39.5\n@@ -6 +6 @@\n-  }\n+ }\n", CodeMalformed, "no file header"},
		"merge":                {"diff --cc f\n" + plain + "@@@ -1 -1 +1 @@@\n", CodeMalformed, "combined"},
		"only in":              {"Only in after: g\n" + clean, CodeMalformed, "without its content"},
		"cut short":            {hashes + header + "@@ -1,5 +1,5 @@\n class A {\n   void pay() {\n-    check();\n", CodeMalformed, "cut short"},
		"codex cut short":      {"*** Begin Patch\n*** Delete File: f\n", CodeMalformed, "End Patch"},
		"parent folder":        {"--- /dev/null\n+++ b/src/../../x\n@@\n+x\n", CodeOutside, "outside"},
		"absolute":             {"*** Begin Patch\n*** Add File: /srv/other/x\n+x\n*** End Patch\n", CodeOutside, "outside"},
		"git directory":        {"--- /dev/null\n+++ b/.git/hooks/x\n@@\n+x\n", CodeOutside, "outside"},
		"no such file":         {"--- a/h\n+++ b/h\n@@\n-x\n+z\n", CodeDoesNotApply, "h: line 1"},
		"no file to delete":    {"--- a/h\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", CodeDoesNotApply, "no such file"},
		"exists":               {"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n", CodeDoesNotApply, "exists"},
		"partly deleted":       {"--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", CodeDoesNotApply, "does not list"},
		"other content":        {strings.Replace(clean, "check", "verify", 1), CodeDoesNotApply, "src/A.java:3: line 3 of the diff"},
		"two places":           {plain + "@@\n-x\n+z\n", CodeAmbiguous, "line 1 and line 3"},
		"no place":             {plain + "@@\n+z\n", CodeAmbiguous, "no context"},
		"overlap":              {plain + "@@\n-y\n+z\n@@\n-y\n+w\n", CodeDoesNotApply, "another hunk"},
		"unproven deletion":    {plain + "@@ -2 +1,0 @@\n-q\n", CodeDoesNotApply, "not there"},
		"one-sided deletion":   {plain + "@@\n y\n-q\n", CodeDoesNotApply, `expects "q"`},
		"half applied":         {clean + "--- a/g\n+++ b/g\n@@\n-old\n+new\n", CodeDoesNotApply, "g:1"},
		"applied or elsewhere": {header + "@@\n-    check();\n+    save();\n", CodeAmbiguous, "already"},
	} {
		_, err := Layout{Root: "/srv/shop"}.Apply(files, []byte(c.text))
		list, _ := errors.AsType[problem.List](err)
		if len(list) == 0 || list[0].Code != c.code || list[0].Remedy == "" || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %#v, want %s saying %q", name, err, c.code, c.says)
		}
	}
}

func TestRenamesArePairedDespiteALicence(t *testing.T) {
	var edits []source.Edit
	licence := strings.Repeat("// licence\n", 5)
	for i := range 100 {
		content := licence + fmt.Sprintf("class C%d {\n int field%d;\n}\n", i, i)
		edits = append(edits, source.Edit{OldPath: fmt.Sprint("old/", i), Old: []byte(content)},
			source.Edit{NewPath: fmt.Sprint("new/x", i), New: []byte("package n;\n" + content)})
	}
	paired := PairRenames(edits)
	for _, e := range paired {
		if len(paired) != 100 || strings.TrimPrefix(e.OldPath, "old/") != strings.TrimPrefix(e.NewPath, "new/x") {
			t.Fatalf("%d edits; %s became %s", len(paired), e.OldPath, e.NewPath)
		}
	}
}

func TestHunksStaySmallWhenThereAreMany(t *testing.T) {
	var before, after strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&before, "keep %d\na\nkeep too %d\nb\n", i, i)
		fmt.Fprintf(&after, "keep %d\nb\nkeep too %d\nb\n", i, i)
	}
	after.WriteString("a\n")
	lines := 0
	hunks := Hunks([]byte(before.String()), []byte(after.String()))
	for _, h := range hunks {
		lines += h.Old.End - h.Old.Start + h.New.End - h.New.Start
	}
	if lines > 2100 || hunks[0] != (Hunk{Range{2, 3}, Range{2, 3}}) {
		t.Errorf("%d changed lines, first %v", lines, hunks[0])
	}
}

// FuzzApply checks that whatever is accepted is a change to its own Before.
func FuzzApply(f *testing.F) {
	f.Add(clean)
	f.Add("diff --git a/f b/g\nrename from f\nrename to g\n--- a/f\n+++ b/g\n@@ -1 +1 @@\n-x\n+z\n\\ No newline\n")
	f.Add("diff --git \"a/h\" \"b/h\"\nnew file mode 100644\nindex 0000000..1111111\nBinary files /dev/null and b/h differ\n")
	f.Add("*** Begin Patch\n*** Update File: f\n@@ x\n-y\n+z\n*** Delete File: src/A.java\n*** Add File: h\n+1\n*** End Patch\n")
	f.Fuzz(func(t *testing.T, text string) {
		change, err := Apply(tree("src/A.java", original, "f", "x\ny\nx\n"), []byte(text))
		if err != nil {
			if _, ok := errors.AsType[problem.List](err); !ok {
				t.Fatalf("not a problem: %v", err)
			}
			return
		}
		for _, e := range change.Edits {
			old, _ := source.ReadAll(change.Before, e.OldPath)
			if e.Path() == "" || strings.Contains("/"+e.Path(), "/../") || string(old[e.OldPath]) != string(e.Old) {
				t.Fatalf("edit %+v", e)
			}
		}
	})
}
