package announce

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	"bizguard/decide"
	"bizguard/decide/approval"
	"bizguard/decide/report"
	"bizguard/policy"
)

// GitHub is GitHub's REST API, or that of an Enterprise Server.
type GitHub struct{ API, Token string }

// NewGitHub returns the API at GITHUB_API_URL, which Actions sets, or else the public one.
func NewGitHub(token string) *GitHub {
	return &GitHub{strings.TrimRight(cmp.Or(os.Getenv("GITHUB_API_URL"), "https://api.github.com"), "/"), token}
}

const (
	statusContext  = "bizguard"
	maxDescription = 140
	commentsAPage  = 100
	maxPages       = 50
)

// Show sets the commit's one status and the pull request's one comment.
func (g *GitHub) Show(ctx context.Context, origin approval.Origin, d decide.Decision) error {
	if err := origin.Validate(); err != nil {
		return err
	}
	repository := "/repos/" + origin.Repository
	status := map[string]string{"context": statusContext, "state": stateOf(d.Decision, origin.FailOn), "description": description(d)}
	if err := g.call(ctx, http.MethodPost, repository+"/statuses/"+origin.Commit, status, nil); err != nil || origin.PullRequest == 0 {
		return err
	}
	var pull struct{ Head struct{ SHA string } }
	// The comment speaks of the newest commit alone.
	if err := g.call(ctx, http.MethodGet, fmt.Sprint(repository, "/pulls/", origin.PullRequest), nil, &pull); err != nil || pull.Head.SHA != origin.Commit {
		return err
	}
	thread := fmt.Sprint(repository, "/issues/", origin.PullRequest, "/comments")
	own, err := g.ownComments(ctx, thread)
	if err != nil {
		return err
	}
	comment := map[string]string{"body": report.Markdown(d)}
	if len(own) == 0 {
		return g.call(ctx, http.MethodPost, thread, comment, nil)
	}
	err = g.call(ctx, http.MethodPatch, fmt.Sprint(repository, "/issues/comments/", own[0]), comment, nil)
	// Two jobs at once may each have added one.
	for _, id := range own[1:] {
		err = cmp.Or(err, g.call(ctx, http.MethodDelete, fmt.Sprint(repository, "/issues/comments/", id), nil, nil))
	}
	return err
}

func stateOf(verdict, failOn policy.Verdict) string {
	switch {
	case !report.Fails(verdict, failOn):
		return "success"
	case verdict == policy.Block:
		return "failure"
	case verdict == policy.CheckIncomplete:
		return "error"
	}
	return "pending"
}

// description keeps to what GitHub accepts: 140 characters, none of four bytes.
func description(d decide.Decision) string {
	text := []rune(strings.Map(func(r rune) rune { return min(r, '\uFFFD') }, report.Printable(fmt.Sprint(d.Decision, ": ", d.Summary))))
	if len(text) > maxDescription {
		text = append(text[:maxDescription-1], '…')
	}
	return string(text)
}

// ownComments passes over people's comments that carry the mark, since they could edit those afterwards.
func (g *GitHub) ownComments(ctx context.Context, thread string) (ids []int64, err error) {
	type user struct{ Login, Type string }
	var self user
	// An app's token has no user, and is refused here.
	_ = g.call(ctx, http.MethodGet, "/user", nil, &self)
	for page := 1; page <= maxPages; page++ {
		var comments []struct {
			ID   int64
			Body string
			User user
		}
		if err := g.call(ctx, http.MethodGet, fmt.Sprint(thread, "?per_page=", commentsAPage, "&page=", page), nil, &comments); err != nil {
			return nil, err
		}
		for _, c := range comments {
			if strings.HasPrefix(c.Body, report.Mark) && (c.User.Type == "Bot" || c.User.Login == self.Login && self.Login != "") {
				ids = append(ids, c.ID)
			}
		}
		if len(comments) < commentsAPage {
			break
		}
	}
	return ids, nil
}

func (g *GitHub) call(ctx context.Context, method, route string, body, reply any) (err error) {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // maps of text
	}
	header := http.Header{"Authorization": {"Bearer " + g.Token}, "Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}}
	answer, err := send(ctx, method, g.API+route, header, encoded)
	if err == nil && reply != nil {
		err = json.Unmarshal(answer, reply)
	}
	if err != nil {
		return fmt.Errorf("GitHub, %s %s: %w", method, route, err)
	}
	return nil
}
