package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bizguard/decide/report"
)

// globals holds the flags that every command takes.
type globals struct {
	dir    string
	format string
	json   bool
	// neo4jURI, qdrantURL and server are empty unless their flags are given.
	neo4jURI, qdrantURL, server string
}

func bindGlobals(root *cobra.Command) *globals {
	g := &globals{}
	flags := root.PersistentFlags()
	flags.StringVarP(&g.dir, "directory", "C", ".", "the workspace: a git repository, a folder of repositories or a plain folder")
	flags.StringVar(&g.format, "format", "", "output format: text, json, or another that the command names")
	flags.BoolVar(&g.json, "json", false, "short for --format json")
	flags.StringVar(&g.neo4jURI, "neo4j-uri", "", "keep the graph and the journal in the Neo4j at `URI` (or set BIZGUARD_NEO4J_URI)")
	flags.StringVar(&g.qdrantURL, "qdrant-url", "", "keep vectors in the Qdrant at `URL` (or set BIZGUARD_QDRANT_URL)")
	flags.StringVar(&g.server, "server", "", "use the team server at `URL` (or set BIZGUARD_SERVER)")
	return g
}

// formatOf returns the chosen output format; the first allowed one is the default.
func (g *globals) formatOf(allowed ...string) (string, error) {
	format := g.format
	if g.json {
		format = "json"
	}
	if format == "" {
		return allowed[0], nil
	}
	if !slices.Contains(allowed, format) {
		return "", fmt.Errorf("unknown format %q: choose %s", format, strings.Join(allowed, ", "))
	}
	return format, nil
}

// print writes value as JSON if that was asked for, and otherwise calls text.
func (g *globals) print(cmd *cobra.Command, value any, text func(io.Writer)) error {
	format, err := g.formatOf("text", "json")
	if err != nil {
		return err
	}
	if format == "json" {
		return report.JSON(cmd.OutOrStdout(), value)
	}
	text(cmd.OutOrStdout())
	return nil
}
