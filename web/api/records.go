package api

import (
	"bizguard/decide/replay"
	"bizguard/internal/app"
)

func recordRoutes() []route {
	return []route{
		post("/decisions/{id}/tests", "Record test reports on the changed tree of the decision with a fingerprint. It takes the role ci.",
			func(c *call, report app.TestReport) (app.TestRun, error) {
				return c.app.RecordTests(c.ctx, c.who, c.Param("id"), report)
			}),
		post("/decisions/{id}/replay", "Make a decision again from its recorded inputs, and say what differs.", func(c *call, _ struct{}) (replay.Outcome, error) {
			return c.app.Replay(c.ctx, c.Param("id"))
		}),
		get("/decisions/{id}/bundle", "Get a decision with the sources that it read. It takes the role auditor.", func(c *call) (replay.Bundle, error) {
			return c.app.Bundle(c.ctx, c.who, c.Param("id"))
		}),
		get("/audit", "Verify the journal's chain, and list its newest entries.", func(c *call) (app.Audit, error) {
			before, limit, err := c.window()
			if err != nil {
				return app.Audit{}, err
			}
			return c.app.Audit(c.ctx, app.AuditRequest{Kind: c.Query("kind"), Before: int64(before), Limit: limit, Anchor: c.Query("anchor")})
		}, param{"kind", "Only entries of this kind."}, param{"anchor", "A hash that the chain must hold."}, paging[0], param{"cursor", "Only entries before this number."}),
	}
}
