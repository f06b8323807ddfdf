// Package neo4jtest gives tests a real Neo4j. Only tests may import it: it links testcontainers.
//
//	func TestMain(m *testing.M) { neo4jtest.Main(m) }
//
//	store, err := neo4j.Open(neo4jtest.Options(t))
//
// The server is the one at BIZGUARD_TEST_NEO4J_URI, or else a container where a Docker engine runs, or
// else the jars of deploy/neo4j/run.sh. Without any a test is skipped, but fails if CI is set.
package neo4jtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"bizguard/graphdb/neo4j"
	"bizguard/internal/dockertest"
	"bizguard/internal/testkit"
)

const startPatience = 5 * time.Minute

var (
	errNoRuntime = errors.New("Neo4j needs BIZGUARD_TEST_NEO4J_URI, a Docker engine, or Java and Maven") //nolint:staticcheck // a name

	shared struct {
		once   sync.Once
		inMain bool
		server *Server
		err    error
	}
)

// Main runs a package's tests, and then stops the server if one of them asked for it.
func Main(m *testing.M) {
	shared.inMain = true
	m.Run()
	if shared.server != nil {
		shared.server.runner.remove()
	}
}

// Options name a new namespace on the server that the package's tests share.
func Options(t testing.TB) neo4j.Options {
	t.Helper()
	if uri := os.Getenv("BIZGUARD_TEST_NEO4J_URI"); uri != "" {
		return (&Server{URI: uri}).Options()
	}
	return Own(t).Options()
}

// Own returns the server that this package's tests start and share, even if BIZGUARD_TEST_NEO4J_URI
// names another. A test that kills it must not run in parallel with others.
func Own(t testing.TB) *Server {
	t.Helper()
	if !shared.inMain {
		t.Fatal("TestMain must call neo4jtest.Main")
	}
	shared.once.Do(func() { shared.server, shared.err = newServer() })
	if errors.Is(shared.err, errNoRuntime) {
		testkit.Lacking(t, shared.err)
	}
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	shared.server.Restart(t)
	return shared.server
}

// A runner runs Neo4j on one port and one set of files, as often as it is asked to.
type runner interface {
	start() error
	// check returns an error, with the server's last words, if it has ended.
	check() error
	kill() error
	remove()
}

// Server is a Neo4j on loopback, without a password.
type Server struct {
	URI string

	mu      sync.Mutex
	runner  runner
	running bool
}

func newServer() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()
	create := newJars
	if dockertest.Runs() {
		create = newContainer
	}
	r, err := create(port)
	if err != nil {
		return nil, err
	}
	return &Server{URI: fmt.Sprint("bolt://127.0.0.1:", port), runner: r}, nil
}

// Options name a new namespace on the server.
func (s *Server) Options() neo4j.Options {
	return neo4j.Options{URI: s.URI, Namespace: "test-" + rand.Text()}
}

// Kill ends the server at once, as a crash would.
func (s *Server) Kill(t testing.TB) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.running {
		return
	}
	s.running = false
	if err := s.runner.kill(); err != nil {
		t.Fatal(err)
	}
}

// Restart starts the server unless it runs, at the same URI and with the same data, and waits for it.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.running {
		if err := s.runner.start(); err != nil {
			t.Fatal(err)
		}
		s.running = true
	}
	if err := s.await(); err != nil {
		t.Fatal(err)
	}
}

func (s *Server) await() error {
	store, err := neo4j.Open(s.Options())
	if err != nil {
		return err
	}
	defer store.Close()
	for deadline := time.Now().Add(startPatience); ; time.Sleep(250 * time.Millisecond) {
		if err := store.Ping(context.Background()); err == nil || time.Now().After(deadline) {
			return err
		}
		if err := s.runner.check(); err != nil {
			return err
		}
	}
}
