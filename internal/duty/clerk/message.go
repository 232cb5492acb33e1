package clerk

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// messageType returns what a message asks for; "" is a message to the chief.
func messageType(n desk.Note) string {
	word := markdown.Words(n.Body)
	if n.Body == "" {
		word = markdown.Words(vault.Stem(n.Path))
	}
	if n.Type == "" && word == desk.Pulse {
		return desk.Pulse
	}
	return strings.ReplaceAll(markdown.Words(n.Type), " ", "-")
}

// isBlank reports whether a message still waits for its words. A pulse and a kill
// need none.
func isBlank(n desk.Note) bool {
	kind := messageType(n)
	// Dashes alone are the start of a note that is still arriving.
	return strings.Trim(n.Body, "-") == "" && kind != desk.Pulse && kind != desk.Kill
}

// handleMessage carries out a message and archives it. One that nothing can
// handle is archived too, and gets a reply saying why.
func (c *Clerk) handleMessage(r *vault.Report, f desk.File) error {
	n := f.Note
	// Sync can bring a handled file back, with its old time. But each copy of a
	// template may have that template's time, and is a new message.
	var key string
	written := time.Unix(0, f.Stamp.Modified)
	template := c.Vault.Stamp(path.Join(c.Vault.Layout.Create(), messageType(n)+".md"))
	if time.Unix(0, template.Modified).Unix() != written.Unix() || template.Size != f.Stamp.Size {
		key = "message " + vault.Sum(fmt.Sprint(written.Unix(), n.Src))
	}
	if handled, err := c.handledBefore(n, key, written); err != nil {
		return err
	} else if handled {
		return c.change(r, vault.Chief, func(tx *vault.Tx) error {
			tx.Summary = "Archive a message that was handled before: " + n.Path
			_, err := c.Desk.ArchiveUnanswered(tx, n, "not acted on, as it had been handled before")
			return err
		})
	}
	receipt, err := c.act(r, n, vault.Sum(fmt.Sprint(f.Stamp, n.Src)))
	outcome := desk.Outcome{Status: desk.Delivered, Receipt: receipt}
	if reason, refused := errors.AsType[desk.Refusal](err); refused {
		outcome = desk.Outcome{Status: desk.Undelivered, Receipt: string(reason)}
	} else if err != nil {
		return err
	}
	return c.change(r, vault.User, func(tx *vault.Tx) error {
		tx.Summary = fmt.Sprintf("Message %s: %s", outcome.Status, outcome.Receipt)
		kept, err := c.Desk.Close(tx, n, outcome)
		tx.Key = key
		if err != nil || outcome.Status == desk.Delivered {
			return err
		}
		question, words := "Your message could not be handled. Keep it as a task?", n.Body
		if kind := messageType(n); kind == desk.Pulse || kind == desk.Kill {
			question = "Your " + kind + " could not be handled. Leave it?"
			words = ""
		}
		_, err = c.Desk.Put(tx, unsent(question, kept.Path, words,
			desk.Fact{Label: "Why", Text: excerpt(outcome.Receipt)}))
		return err
	})
}

func (c *Clerk) handledBefore(n desk.Note, key string, written time.Time) (bool, error) {
	if n.Status == desk.Delivered || key == "" {
		return n.Status == desk.Delivered, nil
	}
	if now := c.Vault.Now(); now.Before(written) {
		written = now
	}
	change, err := c.Vault.ChangeByKey(key, written)
	return change.Made(), err
}

// act does what a message asks. Each action is safe to repeat.
func (c *Clerk) act(r *vault.Report, n desk.Note, id string) (receipt string, err error) {
	var change vault.Change
	defer func() { r.Add(change, nil) }()
	switch kind := messageType(n); {
	case kind == desk.Feedback && utf8.RuneCountInString(n.Body) > memory.MaxText:
		return "", desk.Refusal(fmt.Sprintf("a preference holds at most %d characters; send a shorter one",
			memory.MaxText))
	case kind == desk.Feedback && c.Desk.SentBefore(n) && !c.prefers(n.Body):
		return "",
			desk.Refusal("these words were sent before and the preference has since been removed; " +
				"reword them to bring it back")
	case kind == desk.Feedback:
		_, change, err = c.Memory.Prefer(vault.User, n.Body, "")
		return "saved as a preference", err
	case kind == desk.Kill && n.To == "":
		change, err = c.Pause(vault.User, n.Body)
		return "paused the chief", err
	case kind == desk.Pulse || kind == desk.Kill || n.To != "" && (kind == "" || kind == desk.DMMessage):
		return c.Terminals(id, kind, n)
	case kind == "":
		return c.Converse(id, n.Body)
	case kind == desk.DMMessage:
		if receipt, err := c.Converse(id, n.Body); err == nil {
			return receipt, nil
		}
		return c.Terminals(id, kind, n) // with no model to read it, the user chooses
	default:
		return "", desk.Refusal(fmt.Sprintf("%q is not a type of message; use pulse, dm-message, feedback or kill",
			markdown.Clip(n.Type, 40)))
	}
}

func (c *Clerk) prefers(text string) bool {
	prefs, _ := c.Memory.Preferences()
	return slices.ContainsFunc(prefs, func(p memory.Preference) bool {
		return markdown.Key(p.Meaning()) == markdown.Key(text)
	})
}

// change makes a Change and notes it in the report.
func (c *Clerk) change(r *vault.Report, actor string, edit func(*vault.Tx) error) error {
	change, err := c.Vault.Change(actor, edit)
	r.Add(change, nil)
	return err
}
