package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func reference(cmd *cobra.Command) (text string) {
	if cmd.HasParent() {
		text = fmt.Sprintf("\n%s %s\n\n```text\n%s\n\n%s\n",
			strings.Repeat("#", 1+strings.Count(cmd.CommandPath(), " ")), cmd.CommandPath(),
			strings.TrimSuffix(cmd.UseLine(), " [flags]"), strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short)))
		if flags := cmd.LocalFlags().FlagUsages(); flags != "" {
			text += "\n" + flags
		}
		text += "```\n"
	}
	for _, child := range cmd.Commands() {
		if !child.Hidden {
			text += reference(child)
		}
	}
	return text
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	const file = "../../../docs/commands.md"
	root := (&cli{}).root()
	want := "# Commands\n\n`make reference` writes this page from the commands' own help. " +
		"Every command takes these flags:\n\n```text\n" +
		root.PersistentFlags().FlagUsages() + "```\n" + reference(root)
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); string(got) != want {
		t.Errorf("run `make reference`: docs/commands.md is out of date (%v)", err)
	}
}
