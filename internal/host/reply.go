package host

import (
	"encoding/json"
	"io"

	"bizguard/internal/clip"
)

// Reply is a hook's answer. The zero Reply is silence, which leaves the host's own permission flow as it is.
type Reply struct {
	// Refuse denies a call or, at a stop, continues the turn. Ask leaves a call to the user.
	Refuse, Ask bool
	// Model is for the model, and User for the person.
	Model, User string
}

// maxText keeps a message within what hosts pass on whole.
const maxText = 9000

// Answer writes a reply in the host's format. It never grants a permission.
func (e Event) Answer(w io.Writer, r Reply) error {
	if r == (Reply{}) {
		return nil
	}
	r.Model, r.User = capped(r.Model), capped(r.User)
	answer := e.Host.answer(e.Host, e.Kind, r)
	if e.Host.ShowsUser && r.User != "" {
		answer["systemMessage"] = r.User
	}
	if len(answer) == 0 {
		return nil
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}

func capped(text string) string {
	return clip.Bytes(text, maxText, "\n... (`bizguard check` lists all)")
}

func specific(h Host, kind Kind, fields object) object {
	fields["hookEventName"] = h.events[kind]
	return object{"hookSpecificOutput": fields}
}

func claudeAnswer(h Host, kind Kind, r Reply) object {
	switch {
	case r.Refuse && kind == Stop:
		return object{"decision": "block", "reason": r.Model}
	case r.Refuse:
		return specific(h, kind, object{"permissionDecision": "deny", "permissionDecisionReason": r.Model})
	case r.Ask:
		return specific(h, kind, object{"permissionDecision": "ask", "permissionDecisionReason": r.Model, "additionalContext": r.Model})
	case r.Model != "":
		return specific(h, kind, object{"additionalContext": r.Model})
	}
	return object{}
}

// kimiAnswer has one form of refusal for calls and stops alike.
func kimiAnswer(h Host, kind Kind, r Reply) object {
	if r.Refuse {
		return specific(h, kind, object{"permissionDecision": "deny", "permissionDecisionReason": r.Model})
	}
	return object{}
}

func geminiAnswer(h Host, kind Kind, r Reply) object {
	if r.Refuse {
		return object{"decision": "deny", "reason": r.Model}
	}
	return claudeAnswer(h, kind, r)
}

func cursorAnswer(_ Host, kind Kind, r Reply) object {
	switch {
	case r.Refuse && kind == Stop:
		return object{"followup_message": r.Model}
	case r.Refuse:
		// Some versions give the model the user's message, so both have the whole reason.
		return object{"permission": "deny", "user_message": r.Model, "agent_message": r.Model}
	case r.Model != "":
		return object{"additional_context": r.Model}
	}
	return object{}
}
