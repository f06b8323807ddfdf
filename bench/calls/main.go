// Command calls scores the graph's call edges against what javac compiled.
//
//	go run ./bench/calls [-v] SOURCES CLASSES [SOURCES CLASSES...]
//
// Each is a jar or a folder, and javap must be on the path. It exits with 1 if one falls short of the bar.
package main

import (
	"archive/zip"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bizguard/ingest"
	"bizguard/ingest/source"
)

const leastPrecision, leastRecall = 0.99, 0.97

func main() {
	verbose := flag.Bool("v", false, "list each missed and each surplus call")
	flag.Parse()
	if flag.NArg() == 0 || flag.NArg()%2 != 0 {
		fmt.Fprintln(os.Stderr, "usage: calls [-v] SOURCES CLASSES [SOURCES CLASSES...]")
		os.Exit(2)
	}
	status := 0
	fmt.Printf("%-44s %8s %7s %9s %6s\n", "sources", "compiled", "linked", "precision", "recall")
	for args := range slices.Chunk(flag.Args(), 2) {
		compiled, linked, err := read(args[0], args[1])
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		missed, surplus := compiled.without(linked), linked.without(compiled)
		precision, recall := 1-float64(len(surplus))/float64(len(linked)), 1-float64(len(missed))/float64(len(compiled))
		fmt.Printf("%-44s %8d %7d %9.4f %6.4f\n", filepath.Base(args[0]), len(compiled), len(linked), precision, recall)
		if *verbose {
			printAll("missed", missed)
			printAll("surplus", surplus)
		}
		if precision < leastPrecision || recall < leastRecall {
			status = 1
		}
	}
	os.Exit(status)
}

func printAll(label string, calls []string) {
	for _, call := range calls {
		fmt.Printf("  %s %s\n", label, call)
	}
}

func read(sources, classes string) (compiled, linked pairs, err error) {
	files := map[string][]byte{}
	err = walk(sources, func(tree fs.FS, name string) (err error) {
		if ingest.Wanted(name) && !strings.HasPrefix(name, "META-INF/") && !strings.Contains("/"+name, "/target/") {
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := ingest.Index{}.Snapshot(context.Background(), source.Memory(files))
	if err != nil {
		return nil, nil, err
	}
	code, err := disassemble(classes)
	if err != nil {
		return nil, nil, err
	}
	if compiled, linked = compare(snapshot, code); len(compiled) == 0 || len(linked) == 0 {
		return nil, nil, fmt.Errorf("%s and %s have no calls to compare", sources, classes)
	}
	return compiled, linked, nil
}

func disassemble(classes string) (bytecode, error) {
	classes, err := filepath.Abs(classes)
	if err != nil {
		return nil, err
	}
	prefix := classes + "/"
	if isJar(classes) {
		prefix = "jar:file:" + classes + "!/"
	}
	var names []string
	err = walk(classes, func(_ fs.FS, name string) error {
		if strings.HasSuffix(name, ".class") && !strings.HasPrefix(name, "META-INF/") && !strings.HasSuffix(name, "-info.class") {
			names = append(names, prefix+name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	for batch := range slices.Chunk(names, 3000) {
		command := exec.Command("javap", append([]string{"-v", "-p"}, batch...)...)
		command.Stdout, command.Stderr = &text, os.Stderr
		if err := command.Run(); err != nil {
			return nil, fmt.Errorf("javap on %s: %w", classes, err)
		}
	}
	return parseJavap(text.String()), nil
}

func isJar(path string) bool { return strings.HasSuffix(path, ".jar") }

// walk visits the files of a jar or a folder.
func walk(path string, visit func(tree fs.FS, name string) error) error {
	tree := os.DirFS(path)
	if isJar(path) {
		jar, err := zip.OpenReader(path)
		if err != nil {
			return err
		}
		defer func() { _ = jar.Close() }()
		tree = jar
	}
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return visit(tree, name)
	})
}
