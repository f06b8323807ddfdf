package journal_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"bizguard/internal/journal"
	"bizguard/internal/journal/journaltest"
)

func TestMain(m *testing.M) {
	if path := os.Getenv("JOURNAL_TEST_APPEND"); path != "" {
		for range 5 {
			if err := appendOnce(path); err != nil {
				panic(err)
			}
		}
		return
	}
	os.Exit(m.Run())
}

func appendOnce(path string) error {
	j, err := journal.Open(path)
	if err != nil {
		return err
	}
	defer j.Close()
	_, err = j.Append(context.Background(), journal.Draft{Kind: "note", Body: "text"})
	return err
}

func verify(path string) (journal.Head, error) {
	j, err := journal.Open(path)
	if err != nil {
		return journal.Head{}, err
	}
	defer j.Close()
	return j.Verify(context.Background())
}

func TestSQLiteConforms(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) journaltest.Connect {
		path := filepath.Join(t.TempDir(), "odd ?#% name", "journal.db")
		return func() (journal.Backend, error) { return journal.OpenSQLite(path) }
	})
}

func TestProcessesCreateAndAppendTogether(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	var writers []*exec.Cmd
	for range 12 {
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.Stderr = append(os.Environ(), "JOURNAL_TEST_APPEND="+path), os.Stderr
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, cmd)
	}
	for _, cmd := range writers {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	if head, err := verify(path); err != nil || head.Seq != 60 {
		t.Errorf("head %v, error %v", head, err)
	}
}

func tampered(t *testing.T, sql string) string {
	path := filepath.Join(t.TempDir(), "journal.db")
	if err := errors.Join(appendOnce(path), appendOnce(path), appendOnce(path)); err != nil {
		t.Fatal(err)
	}
	conn, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(conn.Exec(sql), conn.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestVerifyFindsTampering(t *testing.T) {
	for _, sql := range []string{
		`UPDATE entries SET body = '"other"' WHERE seq = 2`,
		`UPDATE entries SET actor = 'other' WHERE seq = 2`,
		`UPDATE entries SET time = 'never' WHERE seq = 2`,
		`DELETE FROM entries WHERE seq = 2`,
		`DELETE FROM entries WHERE seq = 2; UPDATE entries SET seq = 2 WHERE seq = 3`,
	} {
		var broken journal.Broken
		if _, err := verify(tampered(t, sql)); !errors.As(err, &broken) || broken.Seq != 2 {
			t.Errorf("%s: %v", sql, err)
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	if _, err := journal.Open(tampered(t, `PRAGMA user_version = 99`)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Error(err)
	}
}

func TestHashLayoutIsFixed(t *testing.T) {
	e := journal.Entry{Seq: 2, Time: time.Unix(0, 0), Kind: "k", Subject: "s", Body: []byte("{}"), Prev: "p"}
	layout := "bizguard-journal-1\n2\n27:1970-01-01T00:00:00.000000Z\n1:k\n1:s\n0:\n2:{}\n1:p\n"
	if e.Sum() != journal.BlobID([]byte(layout)) {
		t.Error("stored journals would no longer verify")
	}
}

func TestWorkspaceJournalIsSharedAcrossLinks(t *testing.T) {
	t.Setenv("BIZGUARD_HOME", t.TempDir())
	root, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(root, link); err != nil {
		t.Fatal(err)
	}
	for i, dir := range []string{root, link} {
		j, err := journal.OpenWorkspace(dir)
		if err != nil {
			t.Fatal(err)
		}
		if e, err := j.Append(t.Context(), journal.Draft{Kind: "note"}); err != nil || e.Seq != int64(i+1) {
			t.Errorf("entry %v, error %v", e, err)
		}
		j.Close()
	}
}

func BenchmarkOpenAndAppend(b *testing.B) {
	path := filepath.Join(b.TempDir(), "journal.db")
	for b.Loop() {
		if err := appendOnce(path); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAppendsAtOnceEachGetTheirOwnEntry(t *testing.T) {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	var group sync.WaitGroup
	for i := range 40 {
		group.Go(func() {
			draft := journal.Draft{Kind: []string{"note", ""}[i%2], Subject: strconv.Itoa(i)}
			if e, err := j.Append(t.Context(), draft); (err != nil) != (draft.Kind == "") || err == nil && e.Subject != draft.Subject {
				t.Errorf("append %d: %v, %v", i, e, err)
			}
		})
	}
	group.Wait()
	if head, err := j.Verify(t.Context()); err != nil || head.Seq != 20 {
		t.Error(head, err)
	}
}
