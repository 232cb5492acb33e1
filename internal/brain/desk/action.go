package desk

import "encoding/json"

// Action is a call of one of chief's tools that waits for the user.
type Action struct {
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args"`
	// Label says in a line what it does, and Detail shows the whole of it.
	Label  string `json:"label"`
	Detail string `json:"detail,omitempty"`
	// Target is what its words picked out when it was proposed. It is not done if they pick another later.
	Target string `json:"target,omitempty"`
	// Edits are the notes that it would change, where that is known.
	Edits []string `json:"edits,omitempty"`
}
