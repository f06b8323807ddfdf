// Package schema judges what a change does to stored data: migrations that destroy it, break code or cannot run.
// Unique keys, versions and WHERE conditions are package protection's.
//
// A migration that is in the base is taken to have run somewhere. Blind spots: foreign keys, checks,
// triggers, and rows that a migration changes under a condition.
package schema

import (
	"slices"

	"bizguard/policy"
)

// Migrations finds steps that lose data, break code that uses a table, or cannot run, and columns that no step makes.
var Migrations = policy.Check{Name: "database migrations", Run: func(in *policy.Input) []policy.Finding {
	return append(checkMigrations(in), checkNewColumns(in)...)
}}

// The rules of findings.
const (
	ruleDestructive = "schema/destructive-migration"
	ruleInUse       = "schema/still-in-use"
	ruleRequired    = "schema/required-column"
	ruleApplied     = "schema/applied-migration"
	ruleMissing     = "schema/missing-migration"
	ruleUnread      = "schema/unread-migration"
)

// findings keeps the first of each rule and subject.
type findings []policy.Finding

func (list *findings) add(f policy.Finding) {
	if !slices.ContainsFunc(*list, func(o policy.Finding) bool { return o.Rule == f.Rule && o.Subject == f.Subject }) {
		f.Decision = policy.RequireApproval
		*list = append(*list, f)
	}
}
