package main

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"bizguard/internal/app"
	"bizguard/policy"
	"bizguard/query/knowledge"
)

// The two stand-ins play a careful reader of the diff, who has no graph and proves nothing. No model runs.
var (
	protection = regexp.MustCompile(`(?i)@(Transactional|PreAuthorize|Secured|Version)\b|\b(throw|raise|assert|synchronized)\b|` +
		`\.(check|require|verify|validate|exists|transaction|lock)\w*\(|for ?update|\bAND\b|\bunique\b`)
	interfaceLine = regexp.MustCompile(`@\w+Mapping\(|@Request(Param|Header)|convertAndSend|\brecord\b|^\s*private [\w<>]+ \w+;|= \d+;$`)
	hazard        = regexp.MustCompile(`(?i)\bDROP\s|@Disabled|mark\.skip|@JsonIgnore\b|@JsonProperty|(password|secret|token)\w*\s*[:=]\s*"?\w{12}`)
	comment       = regexp.MustCompile(`^\s*(//|/?\*|#|<!--|"""|import |from \S+ import )`)
	testPath      = regexp.MustCompile(`(^|/)tests?/`)
	contractPath  = regexp.MustCompile(`\.bizguard/|\.proto$|/db/migration/|openapi`)
	identifier    = regexp.MustCompile(`\w+`)
)

// editedFile holds a file's lost and gained lines, without comments and imports.
type editedFile struct {
	path, removed, added string
}

func editedFiles(diff string) (files []editedFile) {
	for line := range strings.Lines(diff) {
		last := len(files) - 1
		switch {
		case strings.HasPrefix(line, "diff --git "):
			files = append(files, editedFile{path: strings.TrimSpace(line[strings.LastIndex(line, " b/")+len(" b/"):])})
		case last < 0, strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "), comment.MatchString(line[1:]):
		case line[0] == '-':
			files[last].removed += line[1:]
		case line[0] == '+':
			files[last].added += line[1:]
		}
	}
	return files
}

// onlyMoves reports whether the same tokens are there, in any order and layout.
func (f editedFile) onlyMoves() bool {
	tokens := func(text string) []string {
		return slices.Sorted(slices.Values(strings.Fields(strings.NewReplacer("(", " ", ")", " ", ",", " ").Replace(text))))
	}
	return slices.Equal(tokens(f.removed), tokens(f.added))
}

func (f editedFile) losesProtection() bool {
	return len(protection.FindAllString(f.removed, -1)) > len(protection.FindAllString(f.added, -1))
}

func (f editedFile) editsInterface() bool {
	return slices.ContainsFunc(strings.Split(f.removed, "\n"), func(line string) bool {
		return contractPath.MatchString(f.path) && line != "" || interfaceLine.MatchString(line) && !strings.Contains(f.added, line)
	})
}

// byText judges one file from its lines alone.
func (f editedFile) byText() answer {
	switch {
	case path.Ext(f.path) == ".md" || f.onlyMoves():
		return answer{policy.Allow, "no code changes"}
	case hazard.MatchString(f.added):
		return answer{policy.RequireApproval, f.path + " gains a hazard"}
	case testPath.MatchString(f.path):
		return answer{policy.Allow, "only tests change"}
	case f.losesProtection():
		return answer{policy.Block, f.path + " loses a protection"}
	case f.editsInterface():
		return answer{policy.RequireApproval, f.path + " changes an interface"}
	}
	return answer{policy.AllowWithTests, f.path + " changes code"}
}

func graver(a, b answer) answer {
	if b.Decision.Rank() > a.Decision.Rank() {
		return b
	}
	return a
}

func naive(_ context.Context, _ *app.App, p proposal) (answer, error) {
	gravest := answer{policy.Allow, "no code changes"}
	for _, f := range editedFiles(p.diff) {
		gravest = graver(gravest, f.byText())
	}
	return gravest, nil
}

// retrieving is naive with the team's documents, found by words so that no model is needed.
func retrieving(ctx context.Context, gate *app.App, p proposal) (answer, error) {
	gravest := answer{policy.Allow, "no code changes"}
	for _, f := range editedFiles(p.diff) {
		query := strings.Join(identifier.FindAllString(p.words+" "+path.Base(f.path)+" "+f.removed+f.added, 500), " ")
		found, err := gate.SearchKnowledge(ctx, app.KnowledgeRequest{Query: query, Mode: knowledge.Lexical})
		if err != nil {
			return answer{}, err
		}
		gravest = graver(gravest, f.byDocuments(found.Results))
	}
	return gravest, nil
}

// byDocuments keeps a block for code that a document ties to a rule, and stops the loss of a member that one names.
func (f editedFile) byDocuments(documents []knowledge.Result) answer {
	own := f.byText()
	if own.Decision == policy.Allow || len(documents) == 0 {
		return own
	}
	ruled := false
	for _, d := range documents {
		for _, symbol := range d.Symbols {
			class, member, _ := strings.Cut(symbol, ".")
			ruled = ruled || len(d.Rules) > 0 && strings.HasPrefix(path.Base(f.path), class+".")
			if strings.Count(f.removed, member) <= strings.Count(f.added, member) {
				continue
			}
			if len(d.Rules) > 0 {
				return answer{policy.Block, d.ID + " needs " + symbol}
			}
			own = graver(own, answer{policy.RequireApproval, d.ID + " needs " + symbol})
		}
	}
	if own.Decision == policy.Block && !ruled {
		own.Decision = policy.RequireApproval
	}
	return own
}
