package owntool

import (
	"strings"
	"testing"

	"chief/internal/connector/secret"
)

func TestAValueStaysOneArgumentAndNoOption(t *testing.T) {
	const tricky = `a b; $(id) "c" {text}`
	if out, err := (Command{Command: []string{"printf", "[%s]", "{text}", "x={text}"}}).Run(t.Context(),
		map[string]string{"text": tricky}); out != "["+tricky+"][x="+tricky+"]" {
		t.Errorf("got %q, %v", out, err)
	}
	for command, allowed := range map[string]bool{
		"ls {text}":         false,
		"ls -- {text}":      true,
		"ls --hide={text}":  true,
		"{text}":            false,
		"sh -c echo_{text}": false,
		"ls {other}":        false,
	} {
		_, err := Command{Command: strings.Fields(command)}.Fill(map[string]string{"text": "--all"})
		if (err == nil) != allowed {
			t.Errorf("%s gave %v", command, err)
		}
	}
}

func TestAToolSeesOnlyTheSecretsThatItIsGiven(t *testing.T) {
	t.Setenv("TELEGRAM_TOKEN", "dummy")
	out, err := Command{
		Command: []string{"env"}, Env: map[string]secret.Ref{"MINE": "env:TELEGRAM_TOKEN"},
	}.Run(t.Context(), nil)
	if err != nil || strings.Contains(out, "TELEGRAM") || !strings.Contains(out, "MINE=dummy") {
		t.Errorf("got %q, %v", out, err)
	}
}
