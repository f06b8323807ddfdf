package neo4j

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"time"

	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/notifications"
)

// Options say which server to use. Credentials come from BIZGUARD_NEO4J_USER (by default "neo4j")
// and BIZGUARD_NEO4J_PASSWORD, so that no value which might be logged holds them.
type Options struct {
	// URI is such as bolt://HOST:7687, or bolt+s://HOST for TLS.
	URI string
	// Namespace keeps workspaces apart in one database. The default is "default".
	Namespace string
}

// ErrUnavailable marks a failure that is the server's or the network's, and may pass.
var ErrUnavailable = errors.New("server unavailable")

const (
	connectPatience   = 5 * time.Second
	statementPatience = 2 * time.Minute
	attempts          = 4
)

type (
	params = map[string]any
	// A row is the values that a statement returns, in order.
	row = []any
)

// connection is a pool of connections to one namespace.
type connection struct {
	driver    bolt.DriverWithContext
	address   string
	namespace string
}

// connect does not touch the server, so a program can start before it does.
func connect(options Options) (*connection, error) {
	// The URI is not repeated in errors: it may hold a password by mistake.
	uri, err := url.Parse(options.URI)
	if err != nil || uri.Host == "" {
		return nil, errors.New("the Neo4j URI must have the form bolt://HOST:PORT")
	}
	if uri.User != nil {
		return nil, errors.New("the Neo4j URI must not hold credentials: set BIZGUARD_NEO4J_USER and BIZGUARD_NEO4J_PASSWORD")
	}
	auth := bolt.NoAuth()
	if password := os.Getenv("BIZGUARD_NEO4J_PASSWORD"); password != "" {
		auth = bolt.BasicAuth(cmp.Or(os.Getenv("BIZGUARD_NEO4J_USER"), "neo4j"), password, "")
	}
	driver, err := bolt.NewDriverWithContext(options.URI, auth, func(c *config.Config) {
		c.UserAgent = "bizguard"
		c.TelemetryDisabled = true
		c.SocketConnectTimeout = connectPatience
		c.ConnectionAcquisitionTimeout = connectPatience
		c.ConnectionLivenessCheckTimeout = time.Second
		c.FetchSize = bolt.FetchAll
		c.NotificationsMinSeverity = notifications.DisabledLevel
	})
	if err != nil {
		return nil, fmt.Errorf("the Neo4j URI: %w", err)
	}
	return &connection{driver, uri.Host, escape(cmp.Or(options.Namespace, "default"))}, nil
}

// Close releases the connections.
func (c *connection) Close() error { return c.driver.Close(context.Background()) }

// Ping says whether the server answers queries, for a readiness check.
func (c *connection) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	_, err := c.query(ctx, `RETURN 1`, nil)
	return err
}

// transaction always goes to a cluster's leader, so a reader sees all that was acknowledged.
type transaction struct {
	*connection
	session bolt.SessionWithContext
	tx      bolt.ExplicitTransaction
}

func (c *connection) begin(ctx context.Context) (*transaction, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, 2*connectPatience)
	defer cancel()
	session := c.driver.NewSession(limited, bolt.SessionConfig{})
	tx, err := session.BeginTransaction(limited)
	if err != nil {
		_ = session.Close(limited)
		return nil, c.explain(ctx, err)
	}
	return &transaction{c, session, tx}, nil
}

// run adds the parameter $workspace.
func (t *transaction) run(ctx context.Context, cypher string, args params) ([]row, error) {
	return t.runWithin(ctx, statementPatience, cypher, args)
}

func (t *transaction) runWithin(ctx context.Context, patience time.Duration, cypher string, args params) ([]row, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if args == nil {
		args = params{}
	}
	args["workspace"] = t.namespace
	result, err := t.tx.Run(limited, cypher, args)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	var rows []row
	for result.Next(limited) {
		rows = append(rows, result.Record().Values)
	}
	return rows, t.explain(ctx, result.Err())
}

func (t *transaction) commit(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, statementPatience)
	defer cancel()
	return t.explain(ctx, t.tx.Commit(limited))
}

// end rolls back what was not committed.
func (t *transaction) end() {
	ctx, cancel := context.WithTimeout(context.Background(), connectPatience)
	defer cancel()
	_ = t.session.Close(ctx)
}

// transact runs work again after a deadlock or a stale connection, but never after a commit was
// sent: that may have taken effect.
func (c *connection) transact(ctx context.Context, work func(*transaction) error) error {
	start := time.Now()
	for attempt := 1; ; attempt++ {
		t, err := c.begin(ctx)
		if err == nil {
			if err = work(t); err == nil {
				defer t.end()
				return t.commit(ctx)
			}
			t.end()
		}
		if !errors.Is(err, ErrUnavailable) || attempt == attempts || time.Since(start) >= connectPatience {
			return err
		}
		time.Sleep(rand.N(10 * time.Millisecond << attempt))
	}
}

func (c *connection) query(ctx context.Context, cypher string, args params) (rows []row, err error) {
	err = c.transact(ctx, func(t *transaction) (err error) {
		rows, err = t.run(ctx, cypher, args)
		return err
	})
	return rows, err
}

func (c *connection) explain(ctx context.Context, err error) error {
	var refusal *bolt.Neo4jError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("neo4j at %s: %w", c.address, ctx.Err())
	case bolt.IsUsageError(err):
		return fmt.Errorf("neo4j at %s: %w", c.address, err)
	case !errors.As(err, &refusal) || refusal.IsRetriable() || refusal.Category() == "Transaction":
		return fmt.Errorf("neo4j at %s: %w: %w", c.address, ErrUnavailable, err)
	case refusal.HasSecurityCode():
		return fmt.Errorf("neo4j at %s refused the credentials in BIZGUARD_NEO4J_USER and BIZGUARD_NEO4J_PASSWORD (%s)", c.address, refusal.Title())
	}
	return fmt.Errorf("neo4j at %s: %w", c.address, err)
}
