package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// printable keeps a note's text from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '\ufffd'
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func isTerminal[T any](stream T) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (c *cli) interactive() bool { return !c.json && isTerminal(c.stdin) && isTerminal(c.stdout) }

// say writes a line that is not data.
func (c *cli) say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.stderr, printable(fmt.Sprintf(format, args...)))
}

// show prints data: as JSON under --json, else as the given text.
func (c *cli) show(data any, text string) error {
	if c.json {
		enc := json.NewEncoder(c.stdout)
		enc.SetEscapeHTML(false)
		enc.SetIndent("", "  ")
		return enc.Encode(data)
	}
	if text == "" {
		return nil
	}
	_, err := io.WriteString(c.stdout, printable(strings.TrimRight(text, "\n"))+"\n")
	return err
}

func (c *cli) showText(text string) error {
	return c.show(struct {
		Text string `json:"text"`
	}{text}, text)
}

// showList prints a row for each item, in columns.
func showList[T any](c *cli, items []T, none string, row func(T) []string) error {
	if c.json {
		return c.show(append([]T{}, items...), "")
	}
	if len(items) == 0 {
		c.say("%s", none)
	}
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, item := range items {
		cells := row(item)
		for i := range cells {
			cells[i] = markdown.OneLine(cells[i])
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush()
	return c.show(items, b.String())
}

// saved prints what an operation left, and how to undo it.
func (c *cli) saved(data any, text string, change vault.Change, err error) error {
	if err != nil {
		return err
	}
	err = c.show(data, text)
	c.sayLogged(change)
	return err
}

func (c *cli) sayLogged(change vault.Change) {
	switch {
	case c.json:
	case change.Made() && len(change.Files) == 0:
		c.say("Done outside the vault, and logged as %s.", change.ID)
	case change.Made():
		c.say("Saved in %s. Undo: chief undo %s", strings.Join(change.Paths(), ", "), change.ID)
	default:
		c.say("That is saved already, so nothing was changed.")
	}
}

// warn names the first few problems. The command has done the rest of its work.
func warn[E error](c *cli, problems []E) {
	const shown = 5
	for _, p := range problems[:min(shown, len(problems))] {
		c.say("warning: %v", p)
	}
	if more := len(problems) - shown; more > 0 {
		c.say("warning: %d more; `chief status` lists them all", more)
	}
}

// warnUnread names the notes that an answer from the index may be missing, and
// any other problems of the command.
func (c *cli) warnUnread(others ...error) {
	r := vault.Report{}
	problems, err := c.app.Memory.Index.Problems()
	for _, other := range append(others, err) {
		r.Fail(other)
	}
	for _, p := range problems {
		r.Fail(p)
	}
	warn(c, r.Problems)
}

func (c *cli) showDone(change vault.Change, err error) error {
	return c.saved(c.entryOf(change), change.Summary, change, err)
}

func (c *cli) showReceipt(receipt string, err error) error {
	if err != nil {
		return err
	}
	return c.show(struct {
		Receipt string `json:"receipt"`
	}{receipt}, receipt)
}

// showPartly shows a result, and then what could not be done.
func (c *cli) showPartly(data any, text string, problems []error) error {
	if err := c.show(data, text); err != nil {
		return err
	}
	return c.partly(problems...)
}

// partly ends a command that did the rest of its work.
func (c *cli) partly(problems ...error) (err error) {
	for _, problem := range problems {
		if problem != nil {
			c.say("chief: %v", problem)
			err = errPartial
		}
	}
	return err
}

func (c *cli) showReport(r vault.Report) error {
	done := struct {
		Changes  []logEntry `json:"changes"`
		Problems []string   `json:"problems"`
	}{[]logEntry{}, []string{}}
	var text string
	for _, change := range r.Changes {
		done.Changes = append(done.Changes, c.entryOf(change))
		text += change.ID + "  " + change.Summary + "\n"
	}
	for _, err := range r.Problems {
		done.Problems = append(done.Problems, err.Error())
	}
	return c.showPartly(done, text, r.Problems)
}
