package approval

import (
	"testing"
	"time"

	"bizguard/internal/identity"
)

func TestASignatureFallsWhenCINamesItsSignerByAnAlias(t *testing.T) {
	now, signer := time.Now(), identity.Identity{Name: "4711", Roles: []string{"shop"}, Aliases: []string{"Writer@example.com"}}
	events := []Event{{Act: Act{Action: Judged}, By: "ci", Origin: &Origin{Repository: "shop/core", PullRequest: 7}}}
	added, err := Step(events, Need{Owners: []string{"shop"}}, signer, Act{Action: Approve}, now)
	if events = append(events, added...); err != nil || Fold("", events, now).Status != Approved {
		t.Fatal(events, err)
	}
	events = append(events, Event{Act: Act{Action: Judged}, By: "ci", Origin: (*Origin)(nil).WithAuthors([]string{"writer@example.com"})})
	if r := Fold("", events, now); r.Status != Pending || r.Origin.PullRequest != 7 {
		t.Errorf("%+v", r)
	}
}
