package routine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// Reminder is a routine that only puts its text in the inbox.
type Reminder struct {
	Text     string    `json:"text"`
	Next     time.Time `json:"next"`
	Schedule string    `json:"schedule,omitempty"`
	Path     string    `json:"path"`
	// Source is the outside text that its words may come from.
	Source string `json:"source,omitempty"`
}

const (
	reminderTime = "Mon 2 Jan 2006 15:04"
	reminderName = "Reminder "
)

// String says when it goes off, and what it says.
func (r Reminder) String() string {
	when := r.Next.Format(reminderTime)
	if r.Schedule != "" {
		when += ", and repeating"
	}
	return when + ": " + r.Text
}

func (r *Runner) reminderOf(one Routine) Reminder {
	now := r.Vault.Now()
	next := one.at
	if one.cron != nil {
		slot := one.cron.Next(wall(now))
		next = dates.Of(slot).At(slot.Hour(), slot.Minute(), now.Location())
	}
	return Reminder{
		Text:     markdown.Unescape(markdown.OneLine(cmp.Or(one.Prompt, one.Name))),
		Next:     next,
		Schedule: one.Schedule,
		Path:     one.Path,
		Source:   memory.Memory{Vault: r.Vault}.SourceOf(one.Path),
	}
}

// Reminders lists those that are still to come, the next first.
func (r *Runner) Reminders() []Reminder {
	routines, _ := r.List() // the status has the broken ones
	reminders := []Reminder{}
	for _, one := range routines {
		if one.Step != Remind || one.Off || one.On != "" {
			continue
		}
		if reminder := r.reminderOf(one); !reminder.Next.Before(r.Vault.Now().Truncate(time.Minute)) {
			reminders = append(reminders, reminder)
		}
	}
	slices.SortFunc(reminders, func(a, b Reminder) int { return a.Next.Compare(b.Next) })
	return reminders
}

// AddReminder writes one, or returns the one that is the same. The author's memory must not be confined.
func (r *Runner) AddReminder(by memory.Memory, actor, text string, when When) (Reminder, vault.Change, error) {
	const longest = 300
	text = markdown.OneLine(text)
	if text == "" || utf8.RuneCountInString(text) > longest {
		return Reminder{}, vault.Change{}, fmt.Errorf("a reminder needs a text, of at most %d characters", longest)
	}
	timing := markdown.Prop("schedule", when.Schedule)
	if when.Schedule == "" {
		timing = markdown.Prop("at", dates.FormatInstant(when.At))
	}
	note := markdown.Frontmatter(timing, markdown.Prop("step", Remind)) + markdown.Escape(text) + "\n"

	one, err := r.parse("", note)
	if err != nil {
		return Reminder{}, vault.Change{}, err
	}
	known, _ := r.List()
	if i := slices.IndexFunc(known, func(other Routine) bool { return other.digest() == one.digest() }); i >= 0 {
		return r.reminderOf(known[i]), vault.Change{}, nil
	}
	p, err := r.Vault.FreePath(r.Vault.Layout.Folders.Routines, reminderName+one.digest())
	if err != nil {
		return Reminder{}, vault.Change{}, err
	}
	one.Path = by.Vault.PlaceFor(p)
	reminder := r.reminderOf(one)
	change, err := by.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Describe(vault.Edited, "Remind on "+reminder.Next.Format(reminderTime), text)
		if err := r.removeOldReminders(tx); err != nil {
			return err
		}
		return by.CreateMarked(tx, one.Path, note)
	})
	return reminder, change, err
}

// digest names a reminder's note. A file's name is not private, so it has none of the words.
func (one Routine) digest() string {
	return vault.Sum(fmt.Sprint(one.At, "|", one.Schedule, "|", one.Step, "|", one.Off, "|", one.Prompt))[:6]
}

// removeOldReminders keeps the folder small. It leaves those that the user wrote.
func (r *Runner) removeOldReminders(tx *vault.Tx) error {
	routines, _ := r.List()
	for _, one := range routines {
		isUnedited := strings.HasPrefix(one.Name, reminderName+one.digest())
		if !isUnedited || one.at.IsZero() || r.Vault.Now().Sub(one.at) < lateReminder {
			continue
		}
		if err := tx.Remove(one.Path); err != nil {
			return err
		}
	}
	return nil
}

// FindReminder returns the coming one that holds some words, of its text or of its time as listed.
func (r *Runner) FindReminder(words string) (Reminder, error) {
	found := slices.DeleteFunc(r.Reminders(), func(reminder Reminder) bool {
		holds := strings.Contains(markdown.Key(reminder.String()), markdown.Key(words))
		return strings.TrimSpace(words) == "" || !holds && words != reminder.Path
	})
	if len(found) == 0 {
		return Reminder{}, fmt.Errorf("no coming reminder holds %q; list them first", words)
	}
	if len(found) > 1 {
		return Reminder{}, fmt.Errorf("%d reminders hold %q; give more words, or its time as listed", len(found), words)
	}
	return found[0], nil
}

// Cancel deletes its note.
func (r Reminder) Cancel(v *vault.Vault, actor string) (vault.Change, error) {
	return v.Change(actor, func(tx *vault.Tx) error {
		tx.Describe(vault.Edited, "Cancel the reminder", r.Text)
		return tx.Remove(r.Path)
	})
}

// Check says what is wrong with a text that is to be saved at a path, if that is a routine's.
func (r *Runner) Check(p, text string) error {
	if path.Dir(p) != r.Vault.Layout.Folders.Routines || strings.EqualFold(path.Base(p), "README.md") {
		return nil
	}
	_, err := r.parse(p, text)
	return err
}
