package neo4jtest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// supervise kills the server when its own input closes, so that none outlives a test that crashed.
const supervise = `exec 3<&0; "$0" "$1" & server=$!; (read -r _ <&3; kill -9 $server) & wait $server`

// The environment is that of the start, since tests swap HOME, where the jars are cached.
var environment = os.Environ()

type jars struct {
	script, dir string
	port        int
	leash       io.Closer
	ended       chan struct{}
}

func newJars(port int) (runner, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, err
	}
	script := filepath.Join(filepath.Dir(string(module)), "deploy/neo4j/run.sh")
	if _, err := exec.LookPath("java"); err != nil {
		return nil, errNoRuntime
	}
	fetch := exec.Command(script, "--fetch")
	fetch.Env = environment
	if output, err := fetch.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %w\n%s", errNoRuntime, err, output)
	}
	dir, err := os.MkdirTemp("", "neo4jtest")
	return &jars{script: script, dir: dir, port: port}, err
}

func (j *jars) start() error {
	log, err := os.Create(filepath.Join(j.dir, "output"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command("sh", "-c", supervise, j.script, j.dir)
	// Tests end before the optimising compiler pays for itself. The caller's own settings win.
	cmd.Env = append([]string{"NEO4J_JAVA_OPTS=-XX:TieredStopAtLevel=1", "NEO4J_PAGE_CACHE=256m"}, environment...)
	cmd.Env = append(cmd.Env, fmt.Sprint("NEO4J_PORT=", j.port), "NEO4J_HTTP_PORT=off")
	cmd.Stdout, cmd.Stderr = log, log
	if j.leash, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	j.ended = ended
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	return nil
}

func (j *jars) check() error {
	select {
	case <-j.ended:
		output, _ := os.ReadFile(filepath.Join(j.dir, "output"))
		return fmt.Errorf("the Neo4j server ended:\n%s", output)
	default:
		return nil
	}
}

func (j *jars) kill() error {
	if j.ended != nil {
		_ = j.leash.Close()
		<-j.ended
	}
	return nil
}

func (j *jars) remove() {
	_ = j.kill()
	_ = os.RemoveAll(j.dir)
}
