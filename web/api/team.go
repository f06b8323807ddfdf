package api

import (
	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/internal/app"
	"bizguard/internal/identity"
	"bizguard/internal/problem"
	"bizguard/internal/team"
)

func teamRoutes() []route {
	return []route{
		get(team.RepositoriesRoute, "List the published repositories, each with its latest commit.", func(c *call) (page[team.Publication], error) {
			repositories, err := c.app.Repositories(c.ctx)
			if err != nil {
				return page[team.Publication]{}, err
			}
			return paged(c, repositories)
		}, paging...),
		post(team.RepositoriesRoute, "Make a commit its repository's latest, unless that is newer. It takes the role ci.",
			func(c *call, p team.Publication) (team.Outcome, error) {
				if err := mayPublish(c.who, p.Repository, p.Shared); err != nil {
					return team.Outcome{}, err
				}
				return c.app.Publish(c.ctx, c.who.Name, p)
			}),
		remove(team.RepositoriesRoute+"/{name}", "Take a repository out of the workspace. It takes the role ci.", func(c *call) (team.Outcome, error) {
			if err := mayPublish(c.who, c.Param("name"), false); err != nil {
				return team.Outcome{}, err
			}
			return c.app.Withdraw(c.ctx, c.who.Name, c.Param("name"))
		}),
		post(team.ManifestsRoute, "Offer the list of one state's files, and learn whose content is missing.", func(c *call, offer team.Offer) (team.Receipt, error) {
			registry, err := c.app.Registry()
			if err != nil {
				return team.Receipt{}, err
			}
			return registry.Offer(c.ctx, offer)
		}),
		post(team.SourcesRoute, "Upload the content of files.", func(c *call, sources team.Sources) (struct{}, error) {
			registry, err := c.app.Registry()
			if err != nil {
				return struct{}{}, err
			}
			return struct{}{}, registry.Store(c.ctx, sources)
		}),
		post(team.ProposalImpactRoute, "Get what depends on edits to one repository.", func(c *call, p team.Proposal) (app.ImpactReport, error) {
			return c.app.ImpactOfProposal(c.ctx, p)
		}),
		post(team.ProposalsRoute, "Judge edits to one repository, on their own base and beside the others' latest commits.",
			func(c *call, p team.Proposal) (d decide.Decision, err error) {
				if p.Origin, err = p.Origin.From(c.who); err == nil && p.Origin != nil {
					err = approval.MayActFor(c.who, p.Repository)
				}
				if err != nil {
					return d, err
				}
				return c.app.CheckProposal(c.ctx, c.who.Name, p)
			}),
	}
}

// mayPublish guards what everyone's changes are judged against. Only a server without authentication has a nameless caller.
func mayPublish(who identity.Identity, repository string, shared bool) error {
	switch {
	case who.Name != "" && !who.Has(identity.CI):
		return problem.Problem{Code: "FORBIDDEN", Message: who.Name + " may not publish: that takes the role " + identity.CI}
	case shared && len(who.Repositories) > 0:
		return problem.Problem{Code: "FORBIDDEN", Message: who.Name + " is limited to some repositories, and so may not set the rules of all",
			Remedy: "Leave out --shared: a repository that is shared stays so."}
	}
	return approval.MayActFor(who, repository)
}
