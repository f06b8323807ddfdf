package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"bizguard/internal/testkit"
)

// The linker cannot tell which f takes what Locale gives, so it adds an edge that javac does not.
const sample = `import java.util.*;
class A {
  interface Shape { int area(); }
  private A() {}
  static void f(String s) {}
  static void f(Locale l) {}
  static class Inner {
    void run(List<Shape> shapes) {
      new A();
      shapes.forEach(Shape::area);
      Runnable later = () -> f(Locale.getDefault().getCountry());
    }
  }
}
`

func TestBothSidesOfASample(t *testing.T) {
	testkit.Need(t, "javac")
	sources, classes := t.TempDir(), t.TempDir()
	file := filepath.Join(sources, "A.java")
	if err := os.WriteFile(file, []byte(sample), 0o600); err != nil {
		t.Fatal(err)
	}
	// Java 8 reaches the private constructor through one that the compiler makes.
	if output, err := exec.Command("javac", "--release", "8", "-d", classes, file).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	compiled, linked, err := read(sources, classes)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := compiled.without(nil), []string{"A.java:10 A.Shape#area()", "A.java:11 A#f(String)", "A.java:9 A#<init>()"}; !slices.Equal(got, want) {
		t.Errorf("compiled: %q", got)
	}
	if missed, surplus := compiled.without(linked), linked.without(compiled); missed != nil || !slices.Equal(surplus, []string{"A.java:11 A#f(Locale)"}) {
		t.Errorf("missed %q, surplus %q", missed, surplus)
	}
}
