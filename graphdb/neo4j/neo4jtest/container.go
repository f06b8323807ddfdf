package neo4jtest

import (
	"context"
	"errors"
	"net/netip"
	"strconv"
	"time"

	moby "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
)

const (
	image    = "neo4j:5.26-community"
	boltPort = "7687/tcp"
)

type container struct{ testcontainers.Container }

// newContainer binds a fixed port, because Docker would choose another at each start.
func newContainer(port int) (runner, error) {
	c, err := testcontainers.Run(context.Background(), image,
		testcontainers.WithNoStart(),
		testcontainers.WithExposedPorts(boltPort),
		testcontainers.WithEnv(map[string]string{
			"NEO4J_AUTH": "none", "NEO4J_dbms_usage__report_enabled": "false", "NEO4J_server_memory_heap_max__size": "1g",
		}),
		testcontainers.WithHostConfigModifier(func(host *moby.HostConfig) {
			host.PortBindings = network.PortMap{
				network.MustParsePort(boltPort): {{HostIP: netip.MustParseAddr("127.0.0.1"), HostPort: strconv.Itoa(port)}},
			}
		}))
	if err != nil {
		return nil, errors.Join(err, testcontainers.TerminateContainer(c))
	}
	return container{c}, nil
}

func (c container) start() error { return c.Start(context.Background()) }

func (c container) check() error {
	state, err := c.State(context.Background())
	if err == nil && !state.Running {
		return errors.New("the Neo4j container ended with code " + strconv.Itoa(state.ExitCode))
	}
	return err
}

func (c container) kill() error { return c.Stop(context.Background(), new(time.Duration)) }

func (c container) remove() { _ = testcontainers.TerminateContainer(c.Container) }
