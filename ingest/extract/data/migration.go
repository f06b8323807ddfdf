package data

import "bizguard/ingest/link"

const viaMigration = "migration"

func noteScript(*link.Unit)              {}
func looseScript(*link.Unit)             {}
func (out *emitter) migration()          {}
func scripted(*link.Program, place) bool { return false }
