package main

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"bizguard/decide/announce"
	"bizguard/ingest/patch"
	"bizguard/internal/app"
)

// open opens the workspace that the flags name. The caller closes it.
func (g *globals) open(cmd *cobra.Command) (*app.App, error) {
	return app.Open(g.options(cmd))
}

func (g *globals) options(cmd *cobra.Command) app.Options {
	options := app.Options{Dir: g.dir, Progress: progressBar(cmd.ErrOrStderr()), Server: g.serverURL()}
	options.Neo4j.URI, options.Neo4j.Namespace = cmp.Or(g.neo4jURI, os.Getenv("BIZGUARD_NEO4J_URI")), os.Getenv("BIZGUARD_NEO4J_WORKSPACE")
	options.QdrantURL = cmp.Or(g.qdrantURL, os.Getenv("BIZGUARD_QDRANT_URL"))
	options.Listeners = announce.FromEnvironment()
	return options
}

// serverURL returns the team server that the user names, if any.
func (g *globals) serverURL() string { return cmp.Or(g.server, os.Getenv("BIZGUARD_SERVER")) }

// withApp makes a command's RunE from a function that needs the workspace.
func (g *globals) withApp(run func(cmd *cobra.Command, a *app.App, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a, err := g.open(cmd)
		if err != nil {
			return err
		}
		defer a.Close()
		return run(cmd, a, args)
	}
}

// changeFlags are the flags that name a change.
type changeFlags struct {
	diff, base string
	staged     bool
}

func bindChange(cmd *cobra.Command) *changeFlags {
	f := &changeFlags{}
	cmd.Flags().StringVar(&f.diff, "diff", "", "the change is this diff `FILE`, or - for standard input")
	cmd.Flags().BoolVar(&f.staged, "staged", false, "the change is what a commit would hold")
	cmd.Flags().StringVar(&f.base, "base", "", "the change is all since the merge base with `REF`")
	cmd.MarkFlagsMutuallyExclusive("diff", "staged", "base")
	return f
}

func (f *changeFlags) request(cmd *cobra.Command) (request app.Request, err error) {
	// An unset variable in a script must not turn into a check of nothing.
	if cmd.Flags().Changed("base") && f.base == "" {
		return request, errors.New("--base is empty: give a branch or a commit")
	}
	request = app.Request{Staged: f.staged, Base: f.base}
	if cmd.Flags().Changed("diff") {
		request.Diff, err = readDiff(cmd, f.diff)
	}
	return request, err
}

// readDiff reads one byte past the limit, which is enough for the diff to be refused.
func readDiff(cmd *cobra.Command, name string) ([]byte, error) {
	input := cmd.InOrStdin()
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	return io.ReadAll(io.LimitReader(input, patch.MaxDiffSize+1))
}
