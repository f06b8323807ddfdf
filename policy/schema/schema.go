// Package schema judges what a change does to stored data: migrations that destroy or break, and
// the protections that live in the database or in SQL.
//
// A migration that is in the base is taken to have run somewhere. Blind spots: foreign keys, checks,
// triggers, and rows that a migration changes under a condition.
package schema

import (
	"slices"

	"bizguard/policy"
)

// Migrations finds steps that lose data, break code that uses a table, drop a unique key, or cannot run.
var Migrations = policy.Check{Name: "database migrations", Run: checkMigrations}

// Protections finds conditions lost from SQL that updates or deletes, and unique keys and versions lost from entities.
var Protections = policy.Check{Name: "SQL conditions, unique keys and versions", Run: func(in *policy.Input) []policy.Finding {
	return slices.Concat(checkEntities(in), checkConditions(in))
}}

// The rules of findings.
const (
	ruleDestructive = "schema/destructive-migration"
	ruleInUse       = "schema/still-in-use"
	ruleRequired    = "schema/required-column"
	ruleApplied     = "schema/applied-migration"
	ruleUnread      = "schema/unread-migration"
	ruleUniqueKey   = "protection/unique-key"
	ruleVersion     = "protection/version"
	ruleWhere       = "protection/where"
)

// findings keeps the first of each rule and subject.
type findings []policy.Finding

func (list *findings) add(f policy.Finding) {
	if !slices.ContainsFunc(*list, func(o policy.Finding) bool { return o.Rule == f.Rule && o.Subject == f.Subject }) {
		f.Decision = policy.RequireApproval
		*list = append(*list, f)
	}
}
