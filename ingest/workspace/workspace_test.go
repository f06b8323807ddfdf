package workspace

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"bizguard/ingest/patch"
)

func TestNoCommitsYet(t *testing.T) {
	f := newFolder(t).repo().write("a", "1", "b", "2")
	f.git("add", "a")
	w := f.open()
	f.is(">a >1", ">b >2")(w.Uncommitted())
	f.is(">a >1")(w.Staged())
	if heads, err := w.Heads(); err != nil || heads[filepath.Base(f.dir)] != NoCommit {
		t.Error(heads, err)
	}
	if history, err := w.History(5); err != nil || history != nil {
		t.Error(history, err)
	}
}

func TestSubfolder(t *testing.T) {
	f := newFolder(t).repo("svc/a", "1\n", "other", "1\n", ".gitignore", "scratch\n")
	f.commit("svc/a", "2\n")
	f.commit("other", "2\n")
	f.write("svc/a", "3\n", "other", "3\n", "svc/scratch", "", "svc/new", "n\n").git("add", "-A")
	w := f.in("svc").open()
	want := []string{"a>a 2\n>3\n", ">new >n\n"}
	f.is(want...)(w.Uncommitted())
	f.is(want...)(w.Staged())
	f.is(want...)(w.FromDiff([]byte(f.git("diff", "HEAD", "svc"))))
	f.is(want...)(w.FromDiff([]byte(f.in("svc").git("diff", "HEAD", "--relative"))))
	f.is(">later >x\n")(w.FromDiff([]byte("--- /dev/null\n+++ b/svc/later\n@@ -0,0 +1 @@\n+x\n")))
	f.fails(patch.CodeOutside)(w.FromDiff([]byte(f.git("diff", "HEAD"))))
	history, err := w.History(9)
	if err != nil || len(history) != 2 {
		t.Fatal(history, err)
	}
	f.is("a>a 1\n>2\n")(w.Between(history[0].From, history[0].To))
	f.is(">a >1\n")(w.Between(history[1].From, history[1].To))

	f.is(">a >1")(f.in("fresh").write("a", "1").open().Uncommitted())
	plain := f.in("scratch").write("a", "1").open()
	f.holds("a=1")(plain.Current())
	f.fails(CodeNeedsGit)(plain.Uncommitted())
	f.fails(CodeNoWorkspace)(Open(filepath.Join(f.dir, "other")))
}

func TestLinkedWorktreeAndMergeBase(t *testing.T) {
	f := newFolder(t).repo("a", "1")
	f.git("worktree", "add", "-qb", "feature", "trees/feature")
	f.git("worktree", "add", "-qb", "beside", "beside")
	f.is()(f.open().Uncommitted())
	f.write("a", "moved on").git("commit", "-qam", "main")
	linked := f.in("trees/feature")
	linked.commit("b", "2")
	linked.write("c", "3")
	f.is(">b >2", ">c >3")(linked.open().SinceBase("main"))
	f.fails(CodeBadRevision)(linked.open().SinceBase("mian"))
}

func TestShallowClone(t *testing.T) {
	f := newFolder(t)
	origin := f.in("origin").repo("a", "1")
	origin.git("branch", "old")
	origin.commit("a", "2")
	origin.commit("a", "3")
	f.git("clone", "-q", "--depth=2", "--no-single-branch", "file://"+origin.dir, "deep")
	f.git("clone", "-q", "--depth=1", "--no-single-branch", "file://"+origin.dir, "thin")
	f.fails(CodeNoMergeBase)(f.in("thin").open().SinceBase("origin/old"))
	if history, err := f.in("thin").open().History(9); err != nil || len(history) != 0 {
		t.Error(history, err)
	}
	f.holds("a=2")(f.in("deep").open().At(Revision("HEAD~")))
}

func TestFolderOfRepositories(t *testing.T) {
	f := newFolder(t).write(".bizguard/catalog.yaml", "c")
	one, two := f.in("one").repo("src/a", "1\n", "same", "s\n"), f.in("team/two").repo("lib/b", "1\n", "same", "s\n")
	two.commit("lib/b", "2\n")
	one.write("src/a", "edited\n")
	// As in a hook of one repository.
	t.Setenv("GIT_DIR", filepath.Join(one.dir, ".git"))
	t.Setenv("GIT_INDEX_FILE", filepath.Join(one.dir, ".git", "index"))
	w := f.open()
	if w.Kind != FolderOfRepositories || len(w.Repositories) != 2 || w.RepositoryOf("team/two/x").Name != "team/two" {
		t.Fatalf("%+v", w)
	}
	f.is("one/src/a>one/src/a 1\n>edited\n")(w.Uncommitted())
	f.is()(w.Staged())
	f.holds(".bizguard/catalog.yaml=c", "one/same=s\n", "one/src/a=1\n", "team/two/lib/b=1\n", "team/two/same=s\n")(w.At(Revisions{"two": "HEAD~"}))
	f.fails(CodeBadRevisions)(w.At(Revisions{"three": "HEAD"}))
	f.is("team/two/lib/b>team/two/lib/b 2\n>3\n")(w.FromDiff([]byte("--- a/lib/b\n+++ b/lib/b\n@@ -1 +1 @@\n-2\n+3\n")))
	f.is(">team/two/lib/c >3\n")(w.FromDiff([]byte("--- /dev/null\n+++ b/lib/c\n@@ -0,0 +1 @@\n+3\n")))
	f.fails(patch.CodeAmbiguous)(w.FromDiff([]byte("--- a/same\n+++ b/same\n@@ -1 +1 @@\n-s\n+t\n")))
	history, err := w.History(9)
	if err != nil || len(history) != 3 {
		t.Fatal(history, err)
	}
	for _, c := range history {
		change, err := w.Between(c.From, c.To)
		if err != nil || !strings.HasPrefix(change.Edits[len(change.Edits)-1].Path(), c.Repository) || !strings.HasPrefix(change.Edits[0].Path(), c.Repository) {
			t.Errorf("%+v: %v, %v", c, change.Edits, err)
		}
	}
}

func TestSubmodulesArePartOfTheWorkspace(t *testing.T) {
	f := newFolder(t)
	library, top := f.in("library").repo("a", "1"), f.in("top").repo("b", "1")
	top.git("submodule", "-q", "add", library.dir, "libs/x")
	top.commit()
	f.is()(top.open().Uncommitted())
	top.in("libs/x").commit("a", "2")
	f.is("libs/x/a>libs/x/a 1>2")(top.open().Uncommitted())
	f.is("x/a>x/a 1>2")(top.in("libs").open().Uncommitted())
	f.is()(top.open().Staged())
	top.git("add", "-A")
	f.is("libs/x/a>libs/x/a 1>2")(top.open().Staged())
	top.commit()
	top.git("submodule", "-q", "deinit", "-f", "libs/x")
	f.is()(top.open().Uncommitted())
	f.is("libs/x>libs/x > 160000>160000 opaque")(top.open().Between(Revision("HEAD~"), nil))
	top.in("vendor/y").repo("c", "1")
	f.is(">vendor/y > >160000 opaque")(top.open().Uncommitted())
}

func TestStagedDiffFitsHead(t *testing.T) {
	f := newFolder(t).repo("a", "1\n")
	f.write("a", "2\n").git("add", "a")
	f.write("a", "3\n")
	f.is("a>a 1\n>2\n")(f.open().FromDiff([]byte(f.git("diff", "--staged"))))
}

func TestRevisionsFile(t *testing.T) {
	want := Revisions{"a": "1.10", "b": "0012345", "c": "1234e56", "d": "v1"}
	for _, text := range []string{
		"# pinned\na: 1.10\nb: 0012345\nc: 1234e56\nd: 'v1'\n",
		"\uFEFFa: 1.10\r\nb: 0012345\r\nc: 1234e56\r\nd: v1",
		"{\n\t\"a\": \"1.10\",\n\t\"b\": \"0012345\", \"c\": \"1234e56\", \"d\": \"v1\"\n}",
	} {
		if got, err := ParseRevisions("r.yaml", []byte(text)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "- a\n", "a:\n", "a: [x]\n", "a: x\na: y\n", "{"} {
		folder{T: t}.fails(CodeBadRevisions)(ParseRevisions("r.yaml", []byte(text)))
	}
}
