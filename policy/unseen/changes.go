package unseen

import (
	"bizguard/graphdb"
	"bizguard/policy"
)

// A change is one to something that other repositories may use.
type change struct {
	subject, what string
	file          string
	line          int
	before        bool
	// breaks says that some possible user would stop working.
	breaks bool
}

func changes(in *policy.Input) (found []change) {
	for _, symbol := range in.Changed {
		if kind := graphdb.Kinds[symbol.Type]; !symbol.Test && (kind == graphdb.Interface || kind == graphdb.Messaging) {
			found = append(found, change{subject: symbol.ID, what: symbol.Name + " changes", file: symbol.File, line: symbol.Line, breaks: true})
		}
	}
	return found
}
