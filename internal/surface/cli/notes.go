package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/operation"
)

func (c *cli) noteCmd() *cobra.Command {
	return c.command("note TITLE [TEXT]", `Write a note, or add to the one with that title

TEXT is markdown. Give - to read it from standard input.`,
		cobra.MinimumNArgs(1), func(args []string) error {
			body := words(args[1:])
			if body == "-" {
				data, err := io.ReadAll(io.LimitReader(c.stdin, vault.MaxNote+1))
				if err != nil {
					return fmt.Errorf("read standard input: %w", err)
				}
				body = string(data)
			}
			path, change, err := call(c, operation.AddNote, operation.NewNote{Title: args[0], Text: body})
			return c.saved(struct {
				Title string `json:"title"`
				Path  string `json:"path"`
			}{args[0], path}, path, change, err)
		})
}

func (c *cli) journalCmd() *cobra.Command {
	const shown = 20
	return c.command("journal [TEXT]", "Add a timed line to today's journal, or list the latest", nil,
		func(args []string) error {
			if lists(args) {
				return listAll(c, operation.ListJournal, shown, "The journal is empty.", func(e memory.Entry) []string {
					return []string{e.String()}
				})
			}
			e, change, err := call(c, operation.Journal, operation.Line{Text: words(args)})
			return c.saved(e, e.String(), change, err)
		})
}

func (c *cli) personCmd() *cobra.Command {
	var edit memory.SubjectEdit
	cmd := c.subjectCmd(memory.Person, &edit)
	cmd.Flags().StringVar(&edit.Group, "group", "", "the folder for a new note: "+strings.Join(memory.Groups(), ", "))
	cmd.Flags().StringVar(&edit.Role, "role", "", "what they do")
	cmd.Flags().StringVar(&edit.Email, "email", "", "their `address`")
	return cmd
}

func (c *cli) projectCmd() *cobra.Command {
	var edit memory.SubjectEdit
	cmd := c.subjectCmd(memory.Project, &edit)
	cmd.Flags().StringVar(&edit.Status, "status", "", "where it stands")
	cmd.Flags().StringVar(&edit.Owner, "owner", "", "who is in charge of it")
	cmd.Flags().String("dir", "", "a `folder` whose agent sessions belong to the project")
	cmd.Flags().String("forget-dir", "", "a `folder` whose sessions no longer do")
	return cmd
}

func (c *cli) subjectCmd(kind memory.Kind, edit *memory.SubjectEdit) *cobra.Command {
	var cmd *cobra.Command
	help := fmt.Sprintf("Get a briefing on a %s, or update the note\n\nWith no NAME it lists them. "+
		"Any flag below creates the note if there is none.", kind)
	cmd = c.command(string(kind)+" [NAME]", help, nil, func(args []string) error {
		editing := anyChanged(cmd, "note", "alias", "new", "group", "role", "email", "status", "owner", "dir")
		switch {
		case anyChanged(cmd, "forget-dir"):
			return c.installer().Unregister(cmd.Flag("forget-dir").Value.String())
		case len(args) == 0 && editing:
			return usagef("name the %s", kind)
		case lists(args) && !editing:
			return c.listSubjects(kind)
		case anyChanged(cmd, "dir"):
			dir := cmd.Flag("dir").Value.String()
			s, _, err := c.installer().Register(c.actor, words(args), dir, *edit)
			if err != nil {
				return err
			}
			c.say("Agent sessions in %s now belong to %s.", dir, s.Name)
			return c.show(s, s.Path)
		case editing:
			s, change, err := call(c, operation.SaveSubject,
				operation.Subject{Kind: kind, Name: words(args), Edit: *edit})
			return c.saved(s, s.Path, change, err)
		}
		return c.showSubject(kind, words(args))
	})
	cmd.Flags().StringVar(&edit.Note, "note", "", "a dated `line` to add")
	cmd.Flags().StringArrayVar(&edit.Aliases, "alias", nil, "another `name`; repeat for more")
	cmd.Flags().BoolVar(&edit.New, "new", false, "create the note, even if the name is part of another's")
	return cmd
}

func (c *cli) listSubjects(kind memory.Kind) error {
	return listAll(c, operation.ListSubjects, kind, "None yet.", func(n index.Note) []string {
		return []string{n.Title, n.Path}
	})
}

func (c *cli) showSubject(kind memory.Kind, name string) error {
	d, err := get(c, operation.BriefOn, operation.Subject{Kind: kind, Name: name})
	if errors.Is(err, memory.ErrUnknown) {
		return fmt.Errorf("%w; create one with --new or --note TEXT", err)
	}
	if err != nil {
		return err
	}
	return c.show(d, d.Text())
}

func (c *cli) moveCmd() *cobra.Command {
	const help = `Rename, move or merge a note, and update the links to it

TO is a new name, a path, or a folder such as archive/. If it is another note on the same
person or project, the two are merged.`
	return c.command("move NOTE TO", help, cobra.ExactArgs(2), func(args []string) error {
		move, change, err := call(c, operation.MoveNote, operation.Relocation{Path: args[0], To: args[1]})
		return c.saved(move, move.String(), change, err)
	})
}
