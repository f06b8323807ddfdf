// Package rest finds HTTP endpoints, the calls that are made to them, and gateway routes.
//
// Link declares each endpoint, with a port that Serves http. Join evaluates each client call's URL
// for every service that runs it, and gives it one of three ends: a Requests edge to an endpoint,
// one to an external host, or an unknown. Each call also leaves a port that Requests http, whose
// Node is empty in the last case and whose Method and Site are those of the call; a Feign method
// that nothing calls stands for itself, with no Site.
//
// A port's types are as declared, ResponseEntity and Mono included. A parameter with no Name is an
// object whose fields are the parameters, or, on a client, a part of the query that is not known.
//
// Not modelled: the headers of calls built in code, route predicates other than path and method,
// servlets, and endpoints that a library serves, such as Actuator's.
package rest

import (
	"strings"

	"bizguard/ingest/facts"
	"bizguard/ingest/link"
)

// Protocols of ports.
const (
	HTTP    = "http"
	Gateway = "gateway"
)

// Codes of unknowns. Detail holds the verb and what is known of the URL, with {} for the rest.
const (
	// UnresolvedURL is a call that could go anywhere that its Detail allows.
	UnresolvedURL = "UNRESOLVED_URL"
	// NoSuchEndpoint is a call to a service of the workspace that serves nothing at that path.
	NoSuchEndpoint = "NO_SUCH_ENDPOINT"
	// SOAPCall is a call through Spring Web Services. It has no Detail.
	SOAPCall = "SOAP_CALL"
)

// AnyVerb stands for the method of an endpoint that takes all, and of a call whose method is not known.
const AnyVerb = "ANY"

// The extractors.
var (
	SpringWeb       = link.Extractor{Name: "spring-web", Link: eachClass(springController)}
	RouterFunctions = link.Extractor{Name: "spring-router", Link: eachClass(routerFunctions)}
	SpringDataREST  = link.Extractor{Name: "spring-data-rest", Link: eachClass(exportedRepository)}
	JAXRS           = link.Extractor{Name: "jax-rs", Link: eachClass(jaxrsResource)}
	Generated       = link.Extractor{Name: "openapi-generated", Link: eachClass(generatedServer)}
	Clients         = link.Extractor{Name: "http-clients", Link: noteClients, Join: joinClients}
	Gateways        = link.Extractor{Name: "gateways", Link: declareRoutes, Join: joinRoutes}
	ConfigKeys      = link.Extractor{Name: "config-keys", Link: configKeys}
)

func isSource(f *link.File) bool {
	return f.IsProductionJava() && !strings.Contains("/"+f.Path, "/.mvn/")
}

func eachClass(extract func(*link.Unit, *link.Class)) func(*link.Unit) {
	return func(u *link.Unit) {
		if isSource(u.File) {
			for _, c := range u.File.Classes {
				extract(u, c)
			}
		}
	}
}

// orEmpty gives a list at least one value, for a path that may be left out.
func orEmpty(values []string) []string {
	if len(values) == 0 {
		return []string{""}
	}
	return values
}

func ref(t *link.Type) *facts.TypeRef {
	if t == nil {
		return nil
	}
	return t.Ref()
}
