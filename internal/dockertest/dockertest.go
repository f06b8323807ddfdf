// Package dockertest tells tests whether they can start containers. Only tests may import it: it links testcontainers.
package dockertest

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/testcontainers/testcontainers-go"
)

// Runs reports whether a Docker engine answers.
func Runs() (runs bool) {
	home, _ := os.UserHomeDir()
	sockets := []string{
		"/var/run/docker.sock", filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "docker.sock"), filepath.Join(home, ".docker/run/docker.sock"),
	}
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	if os.Getenv("DOCKER_HOST") == "" && !slices.ContainsFunc(sockets, exists) {
		return false
	}
	defer func() { _ = recover() }() // testcontainers panics where no engine answers
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return false
	}
	defer provider.Close()
	return provider.Health(context.Background()) == nil
}
