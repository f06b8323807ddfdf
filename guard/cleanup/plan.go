package cleanup

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"bizguard/guard"
)

// Plan is a list to review. Its digest shows an edit; the person at the terminal is what authorises it.
type Plan struct {
	Workspace string `json:"workspace"`
	Items     []Item `json:"items"`
	Digest    string `json:"digest"`
}

func (p Plan) digest() string {
	p.Digest = ""
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(p) // plain data
	return hex.EncodeToString(sum.Sum(nil))
}

// NewPlan measures the scopes, or with none the workspace's build output. Only what was measured whole can be planned.
func NewPlan(g *guard.Guard, scopes []string, bounds Bounds) (Plan, error) {
	if len(scopes) == 0 {
		for _, item := range Discover(g, bounds).Items {
			if item.Kind == "build-output" {
				scopes = append(scopes, item.Path)
			}
		}
	}
	if len(scopes) == 0 {
		return Plan{}, errors.New("the workspace has no build output to clean; name a scope")
	}
	report, err := Measure(g, scopes, bounds)
	if err != nil {
		return Plan{}, err
	}
	for _, item := range report.Items {
		if item.Bytes == nil {
			return Plan{}, fmt.Errorf("%s could not be measured whole; narrow the scope or raise the bounds", item.Path)
		}
	}
	plan := Plan{Workspace: g.Root, Items: report.Items}
	plan.Digest = plan.digest()
	return plan, nil
}

// Execute moves a plan's items into the quarantine, if neither the plan nor they have changed, before or while confirm asks.
func Execute(g *guard.Guard, plan Plan, bounds Bounds, confirm func() error) (guard.Deletion, error) {
	if err := verify(g, plan, bounds); err != nil {
		return guard.Deletion{}, err
	}
	if err := confirm(); err != nil {
		return guard.Deletion{}, err
	}
	if err := verify(g, plan, bounds); err != nil {
		return guard.Deletion{}, err
	}
	request := guard.DeleteRequest{Confirmed: true}
	for _, item := range plan.Items {
		request.Paths = append(request.Paths, item.Path)
	}
	return g.Delete(request)
}

func verify(g *guard.Guard, plan Plan, bounds Bounds) error {
	if plan.Digest != plan.digest() {
		return errors.New("the plan was edited: make a new one with the scopes that you want")
	}
	if plan.Workspace != g.Root {
		return fmt.Errorf("the plan is for the workspace %s", plan.Workspace)
	}
	left := bounds.start()
	for _, item := range plan.Items {
		if now := measure(item.Path, left); now.Fingerprint == "" || now.Fingerprint != item.Fingerprint {
			return fmt.Errorf("%s has changed since the plan was made: make a new one", item.Path)
		}
	}
	return nil
}
