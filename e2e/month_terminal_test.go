package e2e

import (
	"os"
	"path/filepath"
	"strings"
)

// monthAgent draws Claude Code's layout, asks one question, and keeps all that it is told.
// It reads with head, since chief takes a pane at a shell to be empty.
const monthAgent = `draw() {
	printf '\033[2J\033[H● %s\n\n────────────────────\n❯ \0337\n────────────────────\n  ? for shortcuts\0338' "$1"
}
draw "What about $1?"
while words=$(head -n 1) && [ -n "$words" ]; do
	echo "$words" >>"$HOME/heard/$1"
	draw "Noted."
done
`

// waitInTerminal has an agent on the laptop stop at a question, and the user take the pulse.
func (m *month) waitInTerminal() {
	a := &monthAsk{token: m.token(), terminal: true}
	m.desktop.open(a.token, 60, "sh ~/agent.sh "+a.token)
	m.desktop.until(a.token, "waiting")
	_, _ = m.run(0, "pulse")
	if !m.findAsk(0, a) {
		m.fault("the terminal %s waits, and no ask says so", a.token)
	}
}

// heard counts the times that a terminal got its answer. Anything else that was typed is a fault.
func (m *month) heard(a *monthAsk) (times int) {
	text, _ := os.ReadFile(filepath.Join(m.desktop.home, "heard", a.token))
	for line := range strings.Lines(string(text)) {
		times++
		if line != a.words()+"\n" {
			m.fault("the terminal %s was told %q", a.token, line)
		}
	}
	return times
}
