package chat

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
)

const help = `Write to me as you would to a person. These work with no model:
**brief** · **inbox** · **pulse** · **pause** · **resume**
**task** Call the bank
**note** A title, then its text on the next lines
**search** pricing
**tell** API: run the tests
**undo** takes back the last thing done from here
**new** starts a fresh conversation`

// commandOf reads a message as a command. One that takes no text must stand alone.
func commandOf(u messenger.Update) (name, rest string) {
	text := strings.TrimSpace(u.Text)
	name = strings.TrimPrefix(text, "/")
	if at := strings.IndexFunc(name, unicode.IsSpace); at >= 0 {
		name, rest = name[:at], strings.TrimSpace(name[at:])
	}
	name, _, _ = strings.Cut(strings.TrimRight(strings.ToLower(name), ":.!"), "@")
	slashed := strings.HasPrefix(text, "/") && !strings.Contains(name, "/")
	first, _, _ := strings.Cut(markdown.Words(rest), " ")
	// Without a slash, these are a sentence to the chief.
	sentence := !slashed && (strings.HasSuffix(rest, "?") && name == "task" ||
		slices.Contains([]string{"me", "us", "my", "that"}, first))
	switch {
	case u.Forwarded || u.Edited || len(u.Files) > 0 || u.ReplyTo != "" && !slashed || sentence && name != "undo":
	case slices.Contains(strings.Fields("brief inbox pulse pause resume new help"), name) && rest == "",
		slices.Contains(strings.Fields("task note search"), name) && rest != "",
		name == "undo" && !strings.Contains(rest, " "),
		name == "tell" && addressed().MatchString(rest):
		return name, rest
	case slashed && u.ReplyTo == "", slices.Contains(strings.Fields("task note search tell"), name) && rest == "":
		return "help", ""
	}
	return "", ""
}

var addressed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(\S+(?: \S+){0,2}?):\s+(.+)`) })

func (h handling) command(name, rest string) (string, error) {
	switch name {
	case "brief":
		text, source, err := h.Operations.Brief(h.ctx, h.owner())
		if err == nil {
			err = h.queueReport("re "+h.ID, "the brief of "+string(h.Memory.Vault.Today()), text, source, false)
		}
		return "", err
	case "inbox":
		return h.listAsks()
	case "pulse":
		return h.Operations.Pulse(h.ctx, h.owner())
	case "pause": // again, in case a resume was ahead of it
		_, err := h.Operations.Pause(h.ctx, h.owner())
		return "Paused. Send `resume` to go on.", err
	case "resume":
		change, err := h.Operations.Resume(h.ctx, h.owner())
		h.report.Add(change, nil)
		return "Running.", err
	case "task":
		return h.addTask(rest)
	case "note":
		title, body, several := strings.Cut(rest, "\n")
		if !several || utf8.RuneCountInString(title) > 80 {
			title = h.dayNote()
			body = rest
		}
		p, change, err := h.Operations.AddNote(h.ctx, h.owner(), title, markdown.EscapeActiveMarkup(body))
		return h.saved("Saved in "+markdown.EscapeAll(p)+".", change, err)
	case "search":
		return h.search(rest)
	case "tell":
		parts := addressed().FindStringSubmatch(rest)
		receipt, err := h.Operations.Tell(h.ctx, h.owner(), vault.Sum(h.Account+h.ID), parts[1], parts[2])
		return markdown.EscapeAll(receipt), err
	case "undo":
		return h.undo(rest)
	case "new":
		return "Starting afresh.", h.Forget(h.Name)
	}
	return help, nil
}

// A phone turns two hyphens into a dash.
var dueFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(.+?)\s+(?:--|—|–)due[\s=]+(.+)$`)
})

func (h handling) addTask(text string) (string, error) {
	var due string
	if parts := dueFlag().FindStringSubmatch(text); parts != nil {
		text = parts[1]
		due = parts[2]
	}
	t, change, err := h.Operations.AddTask(h.ctx, h.owner(), text, due)
	text = markdown.EscapeAll(t.Text)
	if t.Due != "" {
		text += ", due " + string(t.Due)
	}
	if !change.Made() {
		return "Already there: " + text, err
	}
	if change.Kind == vault.TaskRescheduled {
		return h.saved("Already there, and now dated: "+text, change, err)
	}
	return h.saved("Added: "+text, change, err)
}

func (h handling) search(query string) (string, error) {
	hits, err := h.Operations.Search(h.ctx, h.owner(), query, 5)
	var lines []string
	for _, hit := range hits {
		lines = append(lines, fmt.Sprintf("**%s** · %s\n%s", markdown.EscapeAll(hit.Title), hit.Date,
			markdown.EscapeAll(markdown.Clip(hit.Snippet, 300))))
	}
	return cmp.Or(strings.Join(lines, "\n\n"), "Nothing found."), err
}

// listAsks also has the asks on show sent again, so that their buttons are at hand.
func (h handling) listAsks() (string, error) {
	pending, err := h.waiting()
	if len(pending) == 0 {
		return "Nothing waits for you.", err
	}
	var lines []string
	for _, n := range pending[:min(20, len(pending))] {
		lines = append(lines, "- "+markdown.EscapeAll(markdown.Clip(n.Question, 150)))
	}
	for _, s := range h.ledger.showing() {
		if n, findErr := h.Desk.Find(s.Ask); findErr == nil && n.Status == desk.Pending {
			s.Again = true
			err = errors.Join(err, h.close(h.ctx, n, s, "It follows again below."))
		}
	}
	return fmt.Sprintf("**Waiting for you: %d**\n%s", len(pending), strings.Join(lines, "\n")), err
}

func (h handling) undo(id string) (string, error) {
	v := h.Memory.Vault
	if slices.Contains([]string{"", "that", "it"}, strings.ToLower(id)) {
		changes, err := v.Log(200)
		if err != nil {
			return "", err
		}
		undone, err := v.Undone()
		if err != nil {
			return "", err
		}
		i := slices.IndexFunc(changes, func(c vault.Change) bool {
			isOwn := (c.Actor == h.Actor() || c.Actor == h.ModelActor()) && c.Undoes == "" && !undone[c.ID]
			return isOwn && (len(h.Desk.ClosedBy([]vault.Change{c})) > 0 ||
				!slices.ContainsFunc(c.Paths(), func(p string) bool {
					return vault.Within(p, v.Layout.Folders.Desk) || vault.Within(p, v.Layout.Folders.Daily)
				}))
		})
		if i < 0 {
			return "Nothing from here is left to undo.", nil
		}
		if len(h.Desk.ClosedBy(changes[i:i+1])) > 0 {
			return "The last thing was an answer, which has been acted on. To undo something earlier, give its id.", nil
		}
		// Recorded first: a repeat after a crash would undo the change before.
		id = changes[i].ID
		if h.write(record{Handled: h.ID}) != nil {
			return "", again{errors.New("the vault cannot be written")}
		}
	}
	change, err := h.Operations.Undo(h.ctx, h.owner(), id)
	h.report.Add(change, nil)
	if err != nil && change.Made() {
		return markdown.EscapeAll(err.Error()), nil
	}
	if err != nil {
		return "", errors.New(err.Error())
	}
	return "Taken back: " + markdown.EscapeAll(change.Item), nil
}
