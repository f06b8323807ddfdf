package looptest

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/graphdb/neo4j/neo4jtest"
	"bizguard/internal/app"
	"bizguard/internal/testkit"
	"bizguard/policy"
)

func TestMain(m *testing.M) { neo4jtest.Main(m) }

func TestTwoReplicasOnSQLite(t *testing.T) { approveAtOnce(newWorld(t, app.Options{})) }

func TestTwoReplicasOnNeo4j(t *testing.T) {
	approveAtOnce(newWorld(t, app.Options{Neo4j: neo4jtest.Options(t)}))
}

func approveAtOnce(w *world) {
	var decisions []decide.Decision
	for i := range 4 {
		decisions = append(decisions, w.check(slices.Concat(sample("rename-status-field"), w.edit("CODEOWNERS", "@merchant", fmt.Sprint("@team", i))), policy.RequireApproval))
	}
	var all sync.WaitGroup
	for _, replica := range []*world{w, w.replica()} {
		for _, d := range decisions {
			for _, who := range []string{"merchant", "platform"} {
				all.Go(func() {
					if refusal := replica.act(who, d, approval.Approve); refusal != "" {
						w.Error(who, refusal)
					}
				})
			}
		}
	}
	all.Wait()
	for _, d := range decisions {
		r := testkit.Must(w.app.Approval(w.Context(), d.ChangeID))
		w.same("status, signatures and events", []any{r.Status, len(r.Signatures), len(r.History)}, []any{approval.Approved, 2, 3})
	}
	w.same("the chain", testkit.Must(w.app.Audit(w.Context(), app.AuditRequest{Limit: 1})).Broken, "")
}
