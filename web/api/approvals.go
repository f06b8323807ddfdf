package api

import (
	"strconv"

	"bizguard/decide/approval"
	"bizguard/internal/app"
)

func approvalRoutes() []route {
	return []route{
		get("/approvals", "List requests for approval, by their last act, newest first.", listApprovals,
			append([]param{{"status", "Only those that are pending, needs-evidence, approved, rejected or expired."}}, paging...)...),
		get("/approvals/{id}", "Get the request for a change, by its change id or a fingerprint.", func(c *call) (approval.Request, error) {
			return c.app.Approval(c.ctx, c.Param("id"))
		}),
		post("/approvals/{id}", "Request a change's approval, or answer the request, as the caller.", func(c *call, act approval.Act) (approval.Request, error) {
			return c.app.ActOnApproval(c.ctx, c.who, c.Param("id"), act)
		}),
		get("/waivers", "List the waivers, newest first: active, stale or revoked.", func(c *call) (app.Page[approval.Waiver], error) {
			return c.app.Waivers(c.ctx)
		}),
		post("/waivers", "Waive one finding, as its owner or in the role on-call.", func(c *call, r app.WaiverRequest) (approval.Waiver, error) {
			return c.app.Waive(c.ctx, c.who, r)
		}),
		remove("/waivers/{id}", "Revoke a waiver.", func(c *call) (approval.Waiver, error) {
			id, err := strconv.ParseInt(c.Param("id"), 10, 64)
			if err != nil {
				return approval.Waiver{}, invalid("a waiver's id is a number")
			}
			return c.app.RevokeWaiver(c.ctx, c.who, id)
		}),
	}
}

func listApprovals(c *call) (p app.Page[approval.Request], err error) {
	cursor, limit, err := c.window()
	if err != nil {
		return p, err
	}
	return c.app.Approvals(c.ctx, approval.Status(c.Query("status")), int64(cursor), limit)
}
