package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bizguard/ingest/link"
	"bizguard/internal/lists"
	"bizguard/query"
)

const rulesHeader = `# Each rule names an effect and what must hold on every path to it. These were read off the code, and
# were proved on it. In shadow mode they stop nothing. Delete those that do not matter, and for the rest:
#
#   1. Say in the title what the business needs.
#   2. Put diffs that break the rule in RULE-ID/stop/ beside this file, and harmless ones in RULE-ID/pass/.
#   3. bizguard policy test, then bizguard policy promote RULE-ID
#
# A rule's form:
#
#   - id: refund-once
#     severity: critical                  # only a critical rule in blocking mode blocks; others ask for approval
#     mode: shadow                        # draft, shadow, warning, blocking
#     effect: {call: Refunds.save}        # or {write: TABLE}, {publish: TOPIC}
#     requires:
#       - guard: {call: Requests.claim, key: requestId}
#       - transaction: true
`

// Starter returns the first files of a .bizguard folder, by their paths in it. Only the rules are in force;
// the catalog and the contracts hold commented entries, since they make promises that only people can.
func Starter(project *link.Project, services query.ServiceMap, suggestions []Suggestion) map[string]string {
	return map[string]string{
		"policies/suggested.yaml": rulesHeader + RuleFile(suggestions),
		"catalog.yaml":            starterCatalog(project, suggestions),
		"contracts.yaml":          starterContracts(services),
	}
}

func starterCatalog(project *link.Project, suggestions []Suggestion) string {
	var b strings.Builder
	b.WriteString(`# What the business does, who owns it, and which tests must pass when it changes. Uncomment what is true.

# Approves what CODEOWNERS and the entries below leave without an owner.
# fallback_owner: TEAM

# capabilities:
`)
	paths := map[string][]string{}
	for _, s := range suggestions {
		file := s.Effects[0].File
		id := strings.Trim(project.ModuleOf(file).Service+"-"+cmp.Or(s.Stake, "core"), "-")
		if !slices.Contains(paths[id], file) {
			paths[id] = append(paths[id], file)
		}
	}
	if len(paths) == 0 {
		paths["checkout"] = []string{"checkout/src/main/**"}
	}
	for _, id := range slices.Sorted(maps.Keys(paths)) {
		fmt.Fprintf(&b, "#   - id: %s\n#     owner: TEAM\n#     paths:\n", scalar(id))
		for _, file := range paths[id] {
			fmt.Fprintf(&b, "#       - %s\n", scalar(file))
		}
		b.WriteString("#     # tests: [{name: com.example.SomeTest}]\n")
	}
	b.WriteString(`
# Dependencies that no analysis can see, such as a copy by reflection.
# edges:
#   - {from: Mapper.copy, to: Order.status, reason: copied by reflection}
`)
	return b.String()
}

func starterContracts(services query.ServiceMap) string {
	const mostServices, mostOperations = 5, 5
	callers, operations := map[string][]string{}, map[string][]string{}
	for _, l := range services.Links {
		if l.Via == "http" || l.Via == "grpc" || l.Via == "dubbo" {
			callers[l.To], operations[l.To] = append(callers[l.To], l.From), append(operations[l.To], l.Operation)
		}
	}
	for name := range callers {
		callers[name], operations[name] = lists.Distinct(callers[name]), lists.Distinct(operations[name])
	}
	names := slices.SortedFunc(maps.Keys(callers), func(a, b string) int { return cmp.Or(len(callers[b])-len(callers[a]), strings.Compare(a, b)) })
	var b strings.Builder
	b.WriteString(`# A change that breaks a caller in this workspace needs approval with nothing declared. Declare a
# contract to block such a change, or to name callers outside the workspace. Uncomment what is true.

# contracts:
`)
	for _, name := range names[:min(len(names), mostServices)] {
		fmt.Fprintf(&b, "#   # Called by %.200s\n#   - id: %s\n#     service: %s\n#     critical: true\n#     operations:\n",
			comment(strings.Join(callers[name], ", ")), scalar(name+"-api"), scalar(name))
		for _, operation := range operations[name][:min(len(operations[name]), mostOperations)] {
			fmt.Fprintf(&b, "#       - %s\n", scalar(operation))
		}
	}
	if len(names) == 0 {
		b.WriteString("#   - id: orders-api\n#     critical: true\n#     operations: [POST /orders]\n#     consumers: [{name: mobile-app}]\n")
	}
	return b.String()
}
