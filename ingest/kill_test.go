package ingest_test

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest"
	"bizguard/ingest/source"
)

const killedIndex, versions = "BIZGUARD_TEST_KILLED_INDEX", 40

// version returns one of more trees than an index keeps, so that saving them also merges and drops layers.
func version(n int) source.Tree {
	files := map[string][]byte{}
	for i := range 6 {
		files[fmt.Sprintf("src/main/java/C%d.java", i)] = fmt.Appendf(nil, "class C%d { void run() { new C%d().run(); } }", i, (n/(i+1)+i)%6)
	}
	files["version"] = fmt.Append(nil, n)
	return source.Memory(files)
}

// indexForever is the process that gets killed. It ends with its parent too.
func indexForever(dir string) {
	for n := rand.IntN(versions); ; n++ {
		if _, err := (ingest.Index{Dir: dir}).Snapshot(context.Background(), version(n%versions)); err != nil {
			panic(err)
		}
		fmt.Println(n)
	}
}

func TestAKilledProcessLeavesASoundIndex(t *testing.T) {
	if dir := os.Getenv(killedIndex); dir != "" {
		indexForever(dir)
	}
	r, index := rand.New(rand.NewPCG(1, 1)), ingest.Index{Dir: t.TempDir()}
	graphOf := func(index ingest.Index, n int) any {
		s, err := index.Snapshot(t.Context(), version(n))
		if err != nil {
			t.Fatal(err)
		}
		delta := s.Delta("", nil, "")
		return []any{s.Digest(), delta.Parts, s.Err()}
	}
	for round := range 20 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), killedIndex+"="+index.Dir)
		out, err := child.StdoutPipe()
		if err == nil {
			err = child.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewScanner(out)
		for range 1 + r.IntN(8) {
			lines.Scan()
		}
		time.Sleep(time.Duration(r.IntN(3000)) * time.Microsecond)
		_ = child.Process.Kill()
		if _ = child.Wait(); child.ProcessState.Exited() {
			t.Fatalf("round %d: the process ended by itself", round)
		}
		// What it kept is read as it is, and one more is made from that.
		kept, extra := index.Kept(), r.IntN(versions)
		for n := range versions {
			if n == extra || slices.Contains(kept, version(n).ID()) {
				if diff := cmp.Diff(graphOf(ingest.Index{}, n), graphOf(index, n)); diff != "" {
					t.Fatalf("round %d, version %d (-cold +after the kill):\n%s", round, n, diff)
				}
			}
		}
	}
}
