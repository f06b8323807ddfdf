package main

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"bizguard/internal/version"
)

func init() { register(versionCommand) }

func versionCommand(g *globals) *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return g.print(cmd, map[string]string{"version": version.Engine(), "platform": platform}, func(w io.Writer) {
				fmt.Fprintln(w, "bizguard", version.Engine(), platform)
			})
		}}
}
