package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// errQuit means that the user pressed Ctrl-C or Ctrl-D at a question.
var errQuit = errors.New("stopped")

// prompter asks questions at the terminal, with line editing.
type prompter struct {
	fd   int
	line *term.Terminal
}

func (c *cli) prompter() *prompter {
	p := &prompter{fd: int(os.Stdin.Fd())}
	p.line = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{c.stdin, c.stdout}, "> ")
	return p
}

// ask prints a question and returns the answer, trimmed. Pasted lines are one
// answer, so that the second never answers the next question.
func (p *prompter) ask(format string, args ...any) (string, error) {
	cooked, err := term.MakeRaw(p.fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(p.fd, cooked) //nolint:errcheck // the terminal has gone
	if width, height, err := term.GetSize(p.fd); err == nil && width > 0 {
		_ = p.line.SetSize(width, height)
	}
	p.line.SetBracketedPasteMode(true)
	defer p.line.SetBracketedPasteMode(false)
	if _, err := fmt.Fprintln(p.line, printable(fmt.Sprintf(format, args...))); err != nil {
		return "", err
	}
	var lines []string
	for {
		line, err := p.line.ReadLine()
		lines = append(lines, line)
		switch {
		case errors.Is(err, term.ErrPasteIndicator):
		case errors.Is(err, io.EOF):
			return "", errQuit
		default:
			return strings.TrimSpace(strings.Join(lines, "\n")), err
		}
	}
}

// confirm asks until it gets a yes or a no. Enter alone gives the usual answer.
func (p *prompter) confirm(usual bool, format string, args ...any) (bool, error) {
	choices := " [y/N]"
	if usual {
		choices = " [Y/n]"
	}
	for {
		switch typed, err := p.ask("\n"+format+choices, args...); strings.ToLower(typed) {
		case "":
			return usual && err == nil, err
		case "y", "yes":
			return true, err
		case "n", "no":
			return false, err
		}
	}
}
