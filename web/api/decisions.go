package api

import (
	"strconv"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/internal/app"
)

type decisionRequest struct {
	diffBody
	Bytes  []byte           `json:"diff_base64,omitempty" jsonschema:"Stands for the diff where that is not UTF-8."`
	Origin *approval.Origin `json:"origin,omitempty" jsonschema:"The pull request and its authors. It takes the role ci."`
}

func decisionRoutes() []route {
	return []route{
		post("/decisions", "Judge a diff. Every verdict comes with status 200.", func(c *call, r decisionRequest) (decide.Decision, error) {
			origin, err := r.Origin.From(c.who)
			if err != nil {
				return decide.Decision{}, err
			}
			if len(r.Bytes) > 0 {
				r.setDiff(r.Bytes)
			}
			return c.app.Check(c.ctx, app.Request{Diff: []byte(r.Diff), Origin: origin, Actor: c.who.Name})
		}),
		get("/decisions", "List the recorded decisions, newest first.", listDecisions, paging...),
		get("/decisions/{id}", "Get a decision by its fingerprint, or the newest for a change id.", func(c *call) (decide.Decision, error) {
			record, err := c.app.Record(c.ctx, c.Param("id"))
			return record.Decision, err
		}),
		get("/decisions/{id}/record", "Get a decision with its time, its caller and its diff, in which credentials are hidden.", func(c *call) (app.Record, error) {
			return c.app.Record(c.ctx, c.Param("id"))
		}),
	}
}

func listDecisions(c *call) (p page[app.RecordSummary], err error) {
	before, limit, err := c.window()
	if err != nil {
		return p, err
	}
	if p.Items, err = c.app.Records(c.ctx, int64(before), limit+1); len(p.Items) > limit {
		p.Items, p.Next = p.Items[:limit], strconv.FormatInt(p.Items[limit-1].Seq, 10)
	}
	return p, err
}
