// Package oversight finds edits to the files that say who approves, where changes are judged, and what is taken as seen.
package oversight

import (
	"fmt"
	"slices"
	"strings"

	"bizguard/ingest/extract/organization"
	"bizguard/ingest/format/backstage"
	"bizguard/ingest/format/codeowners"
	"bizguard/ingest/format/otlp"
	"bizguard/ingest/governance"
	"bizguard/ingest/link"
	"bizguard/ingest/source"
	"bizguard/policy"
)

// Check asks the base's owners about each such edit.
var Check = policy.Check{Name: "governance", Run: func(in *policy.Input) (findings []policy.Finding) {
	for _, e := range in.Edits {
		if rule, message, owners := judge(in, e); rule != "" {
			f := policy.Finding{Rule: rule, Decision: policy.RequireApproval, Message: message, File: e.Path(), Line: 1, Before: e.NewPath == "",
				Subject: e.Path(), Remedy: "Leave it as it was, or get approval."}
			if len(owners) > 0 {
				f.Owners = append(owners, organization.Owners(in.Before, e.Path())...)
			}
			findings = append(findings, f)
		}
	}
	return findings
}}

// judge also returns the owners who lose something.
func judge(in *policy.Input, e source.Edit) (rule, message string, losers []string) {
	either := func(wants func(string) bool) bool { return wants(e.OldPath) || wants(e.NewPath) }
	moved := e.OldPath != e.NewPath
	switch {
	case either(isServerSetting) && (moved || !slices.Equal(words(e.Old), words(e.New))):
		return "team/server-setting", "the setting that names the team server is added, changed or removed", nil
	case otlp.Reader.Wants(e.NewPath):
		return "governance/traces", "traces are added or edited, and they settle calls that would be unknown", nil
	case either(codeowners.Reader.Wants):
		was, is := ownerRules(in.Before, e.OldPath), ownerRules(in.After, e.NewPath)
		if moved && len(was)+len(is) > 0 || !slices.EqualFunc(was, is, sameRule) {
			for _, r := range was {
				if !slices.ContainsFunc(is, func(other ownerRule) bool { return sameRule(r, other) }) {
					losers = append(losers, r.owners...)
				}
			}
			return "governance/owners", "CODEOWNERS changes, and with it who approves later changes", append(losers, displaced(in)...)
		}
	case either(backstage.Reader.Wants):
		is := components(in.After, e.NewPath)
		for name, owner := range components(in.Before, e.OldPath) {
			// A component goes with its service.
			if retired := is[name] == "" && in.Before.Project().Service(name) != nil && in.After.Project().Service(name) == nil; is[name] != owner && owner != "" && !retired {
				losers = append(losers, owner)
			}
		}
		if lost := displaced(in); len(losers)+len(lost) > 0 {
			return "governance/owners", "a Backstage owner changes, and with it who approves later changes", append(losers, lost...)
		}
	}
	return "", "", nil
}

func isServerSetting(path string) bool {
	_, inside, _ := governance.Split(path)
	return inside == governance.ServerFile
}

// words returns those of a file apart from its comment lines.
func words(content []byte) (all []string) {
	for line := range strings.Lines(string(content)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			all = append(all, strings.Fields(line)...)
		}
	}
	return all
}

type ownerRule struct {
	what   string
	owners []string
}

func sameRule(a, b ownerRule) bool { return a.what == b.what && slices.Equal(a.owners, b.owners) }

func ownerRules(p *link.Program, path string) (rules []ownerRule) {
	if !slices.Contains(p.Paths(codeowners.Reader.Format), path) {
		return nil
	}
	for _, section := range link.Document[codeowners.File](p, codeowners.Reader.Format, path).Sections {
		for _, r := range section.Rules {
			rules = append(rules, ownerRule{fmt.Sprint(section.Name, section.Optional, r.Globs, r.Excludes), slices.Sorted(slices.Values(r.Owners))})
		}
	}
	return rules
}

func components(p *link.Program, path string) map[string]string {
	owners := map[string]string{}
	if slices.Contains(p.Paths(backstage.Reader.Format), path) {
		for _, c := range link.Document[backstage.File](p, backstage.Reader.Format, path).Components {
			owners[c.Name] = c.Owner.Name
		}
	}
	return owners
}

// displaced returns the base's owners of the services that pass to others. A service that had none gives its fallback.
func displaced(in *policy.Input) (owners []string) {
	for _, s := range in.Before.Project().Services {
		was := organization.ServiceOwners(in.Before, s.Name)
		if in.After.Project().Service(s.Name) == nil || slices.Equal(was, organization.ServiceOwners(in.After, s.Name)) {
			continue
		}
		if len(was) == 0 {
			was = []string{in.Base.Catalog.FallbackFor(s.File)}
		}
		owners = append(owners, was...)
	}
	return owners
}
