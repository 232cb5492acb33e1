package agentcli

import "chief/internal/connector/terminal"

// DialogKind says what answering a dialog does.
type DialogKind string

// The kinds. A dialog that is not known to be a mere question counts as a permission.
const (
	Permission DialogKind = "permission"
	Choice     DialogKind = "choice"
	Checklist  DialogKind = "checklist"
)

// Dialog is a question that takes over the keys.
type Dialog struct {
	Kind     DialogKind `json:"kind"`
	Question string     `json:"question"`
	// Detail is the rest of its text, and Command is the part that it would run or write.
	Detail  string   `json:"detail,omitempty"`
	Command string   `json:"command,omitempty"`
	Options []Option `json:"options"`
	// Clipped is set when some of it is not on screen.
	Clipped bool `json:"clipped,omitempty"`
	// Writing is set while a field for the user's own words is open.
	Writing bool `json:"writing,omitempty"`
}

// Option is a line of a dialog. Number is 0 if it has none.
type Option struct {
	Number   int    `json:"number,omitempty"`
	Label    string `json:"label"`
	Detail   string `json:"detail,omitempty"`
	Selected bool   `json:"selected,omitempty"`
	Checked  bool   `json:"checked,omitempty"`
	// Other is set for the one that takes the user's own words.
	Other bool `json:"other,omitempty"`
}

// Identity is the same for one dialog wherever its cursor is.
func (d *Dialog) Identity() string {
	if d == nil {
		return ""
	}
	text := d.Question + d.Detail
	for _, o := range d.Options {
		if !o.Other {
			text += o.Label
		}
	}
	return Squash(text)
}

// Effect is what an option of a permission dialog does.
type Effect int

// The effects. OtherEffect is any that may allow more than this one request.
const (
	OtherEffect Effect = iota
	AllowsOnce
	Denies
)

// DialogKeys says how a dialog is worked.
type DialogKeys struct {
	// Next and Previous move the cursor, and NextPage leaves a checklist.
	Next, Previous, NextPage terminal.Key
	// DigitChooses is set if an option's digit is enough. Otherwise the cursor is
	// moved to the option, and Enter is pressed.
	DigitChooses bool
	// OpenNote opens a field for words beside the option under the cursor. If it is "",
	// the last option is that field, and its digit opens it.
	OpenNote terminal.Key
}
