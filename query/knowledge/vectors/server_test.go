package vectors_test

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"bizguard/internal/dockertest"
	"bizguard/internal/testkit"
)

// startQdrant returns the address of a container if Docker runs, and otherwise of testdata/qdrant_front.py, run by
// BIZGUARD_TEST_PYTHON or python3. Without either the test is skipped, but fails if CI is set.
func startQdrant(t *testing.T) string {
	if dockertest.Runs() {
		return startContainer(t)
	}
	python := cmp.Or(os.Getenv("BIZGUARD_TEST_PYTHON"), "python3")
	front := exec.Command(python, "-B", "testdata/qdrant_front.py")
	var complaint strings.Builder
	front.Stderr = &complaint
	input, err := front.StdinPipe()
	testkit.Check(t, err)
	output, err := front.StdoutPipe()
	testkit.Check(t, err)
	var port string
	if err = front.Start(); err == nil {
		t.Cleanup(func() { _, _ = input.Close(), front.Wait() })
		if port, err = bufio.NewReader(output).ReadString('\n'); err != nil {
			err = front.Wait()
		}
	}
	if port == "" {
		testkit.Lacking(t, "Qdrant needs Docker, or a Python with qdrant-client: ", err, complaint.String())
	}
	t.Log("against the local mode of Qdrant's Python client")
	return "http://127.0.0.1:" + strings.TrimSpace(port)
}

func startContainer(t *testing.T) string {
	container, err := testcontainers.Run(t.Context(), "qdrant/qdrant:v1.18.0",
		testcontainers.WithExposedPorts("6333/tcp", "6334/tcp"),
		testcontainers.WithEnv(map[string]string{"QDRANT__TELEMETRY_DISABLED": "true"}),
		testcontainers.WithWaitStrategy(wait.ForHTTP("/readyz").WithPort("6333/tcp"), wait.ForListeningPort("6334/tcp")))
	testcontainers.CleanupContainer(t, container)
	testkit.Check(t, err)
	address, err := container.PortEndpoint(t.Context(), "6334/tcp", "http")
	testkit.Check(t, err)
	t.Log("against a Qdrant container")
	return address
}
