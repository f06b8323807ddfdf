package data

import (
	"cmp"
	"slices"
	"strings"

	"bizguard/ingest/link"
)

const viaDatasource = "datasource"

// The attributes of a datasource's port, besides its addresses.
const (
	verbatimNames = "verbatim"
	tablePrefix   = "prefix"
)

// noteDatasource says, at a service's main file, what its settings say of its databases.
func noteDatasource(u *link.Unit) {
	p := u.Program
	s := p.Project().Service(u.File.Service())
	if s == nil || s.File != u.File.Path {
		return
	}
	attributes := map[string]string{}
	deployments := len(slices.DeleteFunc(slices.Clone(p.Deployments(s)), func(d link.Deployment) bool { return len(d.Settings) == 0 }))
	for kind, read := range map[store]func(*link.Environment) string{relational: relationalAddress, documents: mongoAddress} {
		var all, deployed []string
		i := 0
		for env := range p.Environments(s) {
			if address := read(env); address != "" && !slices.Contains(all, address) {
				if all = append(all, address); 0 < i && i <= deployments {
					deployed = append(deployed, address)
				}
			}
			i++
		}
		attributes["all"+string(kind)], attributes["deployed"+string(kind)] = strings.Join(all, " "), strings.Join(deployed, " ")
	}
	strategy, _ := p.Setting(s, "spring.jpa.hibernate.naming.physical-strategy")
	other, _ := p.Setting(s, "spring.jpa.properties.hibernate.physical_naming_strategy")
	if strings.Contains(strategy+other, "Standard") || strategy+other == "" && slices.ContainsFunc(p.Project().Modules, func(m *link.Module) bool {
		return slices.Contains(s.Modules, m.Dir) && (p.Uses(m, "org.eclipse.persistence") || p.Uses(m, "quarkus-hibernate"))
	}) {
		attributes[verbatimNames] = "true"
	}
	attributes[tablePrefix], _ = p.Setting(s, "mybatis-plus.global-config.db-config.table-prefix")
	u.Port(link.Port{Role: link.Declares, Via: viaDatasource, Service: s.Name, Keys: []string{viaDatasource + " " + s.Name}, Attributes: attributes})
}

// convention returns an attribute of the datasource of the first service that holds a class.
func convention(c *link.Class, name string) string {
	for _, s := range c.File.Services() {
		for _, port := range c.Program().Ports(viaDatasource + " " + s.Name) {
			return port.Attributes[name]
		}
	}
	return ""
}

func firstOf(env *link.Environment, keys ...string) string {
	for _, key := range keys {
		if value, ok := env.Get(key); ok {
			return env.Expand(value)
		}
	}
	return ""
}

func relationalAddress(env *link.Environment) string {
	primary := cmp.Or(firstOf(env, "spring.datasource.dynamic.primary"), "master")
	url := firstOf(env, "spring.datasource.url", "spring.datasource.hikari.jdbc-url", "spring.datasource.jdbc-url", "spring.datasource.druid.url",
		"spring.datasource.dynamic.datasource."+primary+".url", "spring.datasource.druid.master.url", "spring.datasource.master.url",
		"spring.datasource.primary.url", "spring.datasource.primary.jdbc-url", "spring.r2dbc.url", "quarkus.datasource.jdbc.url",
		"datasources.default.url", "jdbc.url")
	address := addressOf(url)
	if schema := cmp.Or(option(url, "currentSchema"), firstOf(env, "spring.jpa.properties.hibernate.default_schema", "spring.datasource.hikari.schema")); address != "" && schema != "" && schema != "public" {
		address += "." + schema
	}
	return known(address)
}

func mongoAddress(env *link.Environment) string {
	setting := func(name string) string { return firstOf(env, "spring.data.mongodb."+name, "spring.mongodb."+name) }
	uri := cmp.Or(setting("uri"), "mongodb://"+cmp.Or(setting("host"), "localhost")+":"+setting("port"))
	if name := setting("database"); name != "" {
		host, _ := splitURL(uri)
		uri = "mongodb://" + host + "/" + name
	}
	return known(addressOf(uri))
}

// known drops an address that is not all there: two such are no proof of one database.
func known(address string) string {
	if strings.ContainsAny(address, link.Hole+" #") {
		return ""
	}
	return strings.ToLower(address)
}

// addressOf gives host:port/name, without a usual port. It is empty for a database inside the process.
func addressOf(url string) string {
	host, name := splitURL(url)
	if name = cmp.Or(option(url, "databaseName"), name); host == "" || name == "" {
		return ""
	}
	for _, usual := range []string{":", ":3306", ":5432", ":1433", ":1521", ":27017"} {
		host = strings.TrimSuffix(host, usual)
	}
	return strings.Replace(host, "127.0.0.1", "localhost", 1) + "/" + name
}

func splitURL(url string) (host, name string) {
	_, rest, found := strings.Cut(url, "//")
	if !found { // Oracle's @host:port:name
		_, rest, _ = strings.Cut(url, ":@")
		if at := strings.LastIndexByte(rest, ':'); !strings.Contains(rest, "/") && at > 0 {
			return rest[:at], rest[at+1:]
		}
	}
	if end := strings.IndexAny(rest, "?;"); end >= 0 {
		rest = rest[:end]
	}
	host, name, _ = strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "/")
	return host, strings.ReplaceAll(name, "/", ".")
}

func option(url, name string) string {
	for part := range strings.FieldsFuncSeq(url, func(r rune) bool { return r == '?' || r == '&' || r == ';' }) {
		if value, ok := strings.CutPrefix(part, name+"="); ok {
			return value
		}
	}
	return ""
}
