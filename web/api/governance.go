package api

import (
	"cmp"

	"bizguard/decide/contextpack"
	"bizguard/internal/app"
	"bizguard/internal/identity"
	"bizguard/query/knowledge"
)

type packRequest struct {
	Task         string   `json:"task"`
	Repositories []string `json:"repositories,omitempty"`
	TokenBudget  int      `json:"token_budget,omitempty"`
}

func governanceRoutes() []route {
	return []route{
		get("/me", "Get the caller's name and roles.", func(c *call) (identity.Identity, error) { return c.who, nil }),
		get("/rules", "List the declared rules, each with how it stands and its recent hits.", func(c *call) (page[app.RuleStatus], error) {
			rules, err := c.app.Rules(c.ctx)
			p, invalid := paged(c, rules)
			return p, cmp.Or(err, invalid)
		}, paging...),
		get("/knowledge", "Search the team's documents, as far as the caller's roles may read them.", searchKnowledge, param{"q", "The question."},
			param{"scope", "Leave out documents for other scopes."}, param{"revision", "Leave out documents for other revisions."}, param{"limit", "From 1 to 50."}),
		post("/packs", "Make the context pack for a task.", func(c *call, r packRequest) (contextpack.Pack, error) {
			return c.app.Prepare(c.ctx, app.PrepareRequest{Task: r.Task, Repositories: r.Repositories, TokenBudget: r.TokenBudget, Roles: c.who.Roles})
		}),
	}
}

func searchKnowledge(c *call) (knowledge.Answer, error) {
	text, noText := c.required("q")
	limit, badLimit := c.number("limit", 0, 1, 50)
	if err := cmp.Or(noText, badLimit); err != nil {
		return knowledge.Answer{}, err
	}
	return c.app.SearchKnowledge(c.ctx, app.KnowledgeRequest{Query: text, Roles: c.who.Roles, Scope: c.Query("scope"), Revision: c.Query("revision"), Limit: limit})
}
