package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (a *analysis) list(stmts []*syntax.Stmt, states []*state, io streams) outcome {
	result := outcome{ok: states}
	for _, stmt := range stmts {
		result = a.stmt(stmt, result.all(), io)
	}
	return result
}

func (a *analysis) stmt(stmt *syntax.Stmt, states []*state, io streams) (result outcome) {
	a.nesting++
	defer func() { a.nesting-- }()
	if len(states) > 1 {
		defer io.out.doubtSince(io.out.len())
	}
	for _, s := range states {
		if !a.step() {
			return either(s)
		}
		inner, finish := a.redirect(stmt, s, io)
		next := a.command(stmt.Cmd, s, inner)
		finish()
		switch {
		case stmt.Background:
			next = succeeds(s)
		case stmt.Negated:
			next = outcome{next.failed, next.ok}
		}
		result = result.or(next)
	}
	return result
}

func (a *analysis) command(cmd syntax.Command, s *state, io streams) outcome {
	here := []*state{s}
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return a.callExpr(cmd, s, io)
	case *syntax.BinaryCmd:
		return a.binary(cmd, s, io)
	case *syntax.Block:
		return a.list(cmd.Stmts, here, io)
	case *syntax.Subshell:
		a.subshell(cmd.Stmts, s, io)
	case *syntax.IfClause:
		defer io.out.doubtSince(io.out.len())
		return a.ifClause(cmd, here, io)
	case *syntax.CaseClause:
		defer io.out.doubtSince(io.out.len())
		return a.caseClause(cmd, s, io)
	case *syntax.ForClause:
		return a.forClause(cmd, s, io)
	case *syntax.WhileClause:
		return a.whileClause(cmd, s, io)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			remember(&a.functions, cmd.Name.Value, cmd.Body)
		}
		return succeeds(s)
	case *syntax.DeclClause:
		words := a.scope(cmd, s, io)
		for _, assign := range cmd.Args {
			if words.state = words.assign(assign); assign.Name != nil && cmd.Args[0].Naked && strings.Contains(words.literal(cmd.Args[0].Value), "n") {
				remember(&a.aliased, words.literal(assign.Value), true)
				remember(&a.aliased, assign.Name.Value, true)
			}
		}
		return succeeds(words.state)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return a.stmt(cmd.Stmt, here, io)
		}
	case *syntax.CoprocClause:
		a.subshell([]*syntax.Stmt{cmd.Stmt}, s, streams{})
	case *syntax.ArithmCmd, *syntax.LetClause:
		a.scope(cmd, s, io)
		return either(forgetCounters(cmd, s))
	default:
		a.scope(cmd, s, io)
	}
	return either(s)
}

func (a *analysis) subshell(stmts []*syntax.Stmt, s *state, io streams) {
	broke, returned, exited := a.broke, a.returned, a.exited
	a.list(stmts, []*state{s}, io)
	a.broke, a.returned, a.exited = broke, returned, exited
}

func (a *analysis) binary(cmd *syntax.BinaryCmd, s *state, io streams) outcome {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		pipe := &sink{}
		a.subshell([]*syntax.Stmt{cmd.X}, s, streams{io.in, pipe})
		piped := pipe.stream()
		a.subshell([]*syntax.Stmt{cmd.Y}, s, streams{&piped, io.out})
		return either(s)
	}
	a.nesting-- // a long chain of && is not deep
	left := a.stmt(cmd.X, []*state{s}, io)
	a.nesting++
	if cmd.Op == syntax.AndStmt {
		return a.stmt(cmd.Y, left.ok, io).or(outcome{failed: left.failed})
	}
	defer io.out.doubtSince(io.out.len())
	if len(left.failed) == 0 { // it should not fail, but it may: count the effects, and go on as if it had not
		a.subshell([]*syntax.Stmt{cmd.Y}, s, streams{in: io.in})
	}
	return outcome{ok: left.ok}.or(a.stmt(cmd.Y, left.failed, io))
}

func (a *analysis) ifClause(clause *syntax.IfClause, states []*state, io streams) outcome {
	if clause == nil {
		return outcome{ok: states}
	}
	condition := a.list(clause.Cond, states, io)
	if len(clause.Cond) > 0 && len(condition.failed) == 0 {
		condition.failed = states
	}
	return a.list(clause.Then, condition.ok, io).or(a.ifClause(clause.Else, condition.failed, io))
}

func (a *analysis) caseClause(clause *syntax.CaseClause, s *state, io streams) (result outcome) {
	words := a.scope(clause.Word, s, io)
	subject := words.literal(clause.Word)
	fallsThrough := false
	for _, item := range clause.Items {
		may, must := fallsThrough, false
		for _, pattern := range item.Patterns {
			a.scope(pattern, s, io)
			glob := pattern.Lit()
			if sure := known(subject) && glob != ""; !sure || matchGlob(glob, subject, false) {
				may, must = true, must || sure
			}
		}
		if may {
			result = result.or(a.list(item.Stmts, []*state{s}, io))
		}
		if fallsThrough = may && item.Op != syntax.Break; must && !fallsThrough {
			return result
		}
	}
	return result.or(succeeds(s))
}

func (a *analysis) forClause(clause *syntax.ForClause, s *state, io streams) outcome {
	words := a.scope(clause.Loop, s, io)
	iteration, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		return a.repeat(nil, clause.Do, forgetCounters(clause.Loop, s), io)
	}
	items := s.arguments()
	if iteration.InPos.IsValid() {
		items = words.fields(iteration.Items)
	}
	return a.each(items, clause.Do, s, io, func(s *state, item string) *state { return s.with(iteration.Name.Value, text(item)) })
}

// each follows a loop's body once for every item.
func (a *analysis) each(items []string, body []*syntax.Stmt, s *state, io streams, bind func(*state, string) *state) outcome {
	const few = 32
	if len(items) > few || slices.Contains(items, unknown) {
		var end outcome
		if !a.matters(func() { end = a.repeat(nil, body, bind(s, unknown), streams{}) }) {
			io.out.add(stream{})
			return end
		}
	}
	outer := a.broke
	a.broke = nil
	states := []*state{s}
	for _, item := range items {
		bound := make([]*state, len(states))
		for i, s := range states {
			bound[i] = bind(s, item)
		}
		states = union(a.list(body, bound, io).all(), a.broke)
		if a.broke = nil; len(states) > 2 {
			states = []*state{merge(states)}
		}
	}
	a.broke = outer
	return either(states...)
}

// repeat follows a loop of unknown length: once as it starts, and again with all that a round changes unknown.
func (a *analysis) repeat(condition, body []*syntax.Stmt, s *state, io streams) outcome {
	defer io.out.doubtSince(io.out.len())
	outer := a.broke
	defer func() { a.broke = outer }()
	for range 3 {
		a.broke = nil
		end := a.list(body, a.list(condition, []*state{s}, io).all(), io).all()
		widened := merge(union([]*state{s}, end, a.broke))
		if widened == s || sameValues(widened, s) {
			break
		}
		s = widened
	}
	return either(s)
}

// sameValues reports whether the assignments that lead from base to s changed nothing.
func sameValues(s, base *state) bool {
	for ; s != base && s != nil; s = s.parent {
		if old, _ := base.lookup(s.name); old.Str != s.value.Str || !slices.Equal(old.List, s.value.List) {
			return false
		}
	}
	return true
}

func (a *analysis) whileClause(clause *syntax.WhileClause, s *state, io streams) outcome {
	name, separator := readsLines(clause)
	if name == "" || io.in == nil {
		return a.repeat(clause.Cond, clause.Do, s, io)
	}
	bind := func(s *state, line string) *state { return s.with(name, text(line)) }
	var end outcome
	if !a.matters(func() { end = a.repeat(nil, clause.Do, bind(s, unknown), streams{}) }) {
		io.out.add(stream{})
		return end
	}
	return a.each(split(io.input(), separator), clause.Do, s, streams{out: io.out}, bind)
}

// readsLines recognises `while read NAME`.
func readsLines(clause *syntax.WhileClause) (name, separator string) {
	if len(clause.Cond) != 1 || clause.Until {
		return "", ""
	}
	read, ok := clause.Cond[0].Cmd.(*syntax.CallExpr)
	if !ok || len(read.Args) < 2 || read.Args[0].Lit() != "read" {
		return "", ""
	}
	separator = "\n"
	for _, word := range read.Args[1 : len(read.Args)-1] {
		switch flag := word.Lit(); {
		case flag == "-d" || flag == "-rd":
			separator = nul
		case flag != "-r" && flag != "":
			return "", ""
		}
	}
	return read.Args[len(read.Args)-1].Lit(), separator
}

const nul = "\x00"

func split(s, separator string) []string {
	return slices.DeleteFunc(strings.Split(s, separator), func(item string) bool { return item == "" })
}

// forgetCounters makes every variable that an arithmetic command names an unknown number.
func forgetCounters(node syntax.Node, s *state) *state {
	syntax.Walk(node, func(node syntax.Node) bool {
		if word, ok := node.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			s = s.with(word.Lit(), text(anyName))
		}
		return true
	})
	return s
}

// redirect records what a statement's redirections overwrite, and returns the streams that its
// command sees. finish must be called after the command.
func (a *analysis) redirect(stmt *syntax.Stmt, s *state, io streams) (inner streams, finish func()) {
	inner, finish = io, func() {}
	for _, r := range stmt.Redirs {
		words := a.scope(r, s, io)
		c := &call{analysis: a, name: "a redirection", state: s}
		isOutput := r.N == nil || r.N.Value == "1"
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			inner.in = &stream{func() string { return words.hereDocument(r) }, true}
		case syntax.WordHdoc:
			inner.in = &stream{func() string { return words.literal(r.Word) + "\n" }, true}
		case syntax.RdrIn:
			inner.in = &stream{read: func() string { return c.contents(words.literal(r.Word)) }}
			if stmt.Cmd == nil { // $(<file)
				io.out.add(*inner.in)
			}
		case syntax.DplIn:
		default:
			for _, target := range words.fields([]*syntax.Word{r.Word}) {
				if r.Op == syntax.DplOut && (target == "-" || isNumber(target) || !known(target)) {
					if isOutput {
						inner.out = nil
					}
					continue
				}
				appends := strings.Contains(r.Op.String(), ">>")
				c.open(target, appends)
				if isOutput {
					captured := &sink{}
					inner.out, finish = captured, func() { c.wrote(target, captured.stream(), appends) }
				}
			}
		}
	}
	return inner, finish
}
