package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chief/internal/brain/search"
	"chief/internal/duty/dossier"
	"chief/internal/operation"
)

func (c *cli) searchCmd() *cobra.Command {
	var r dossier.SearchRequest
	cmd := c.command("search QUERY", `Find notes by a plain question or keywords

A "phrase in double quotes" must be there. A date in the question, such as "last
week" or "in May", favours notes from then. With only filters, it lists the newest.`,
		nil, func(args []string) error {
			r.Text = words(args)
			if r.Limit < 1 {
				return usagef("-n must be 1 or more")
			}
			if len(args)+len(r.Folders)+len(r.Tags)+len(r.People)+len(r.Projects)+len(r.Since+r.Until) == 0 {
				return usagef("give a question, keywords or a filter")
			}
			hits, err := get(c, operation.Search, r)
			if err != nil {
				return err
			}
			c.warnUnread()
			if len(hits) == 0 && !c.json {
				c.say("Nothing found.")
				if len(r.Folders)+len(r.Tags)+len(r.People)+len(r.Projects) > 0 {
					c.say("Check the spelling in the filters, or try without them.")
				}
			}
			return c.show(hits, search.HitsText(hits))
		})
	f := cmd.Flags()
	f.IntVarP(&r.Limit, "limit", "n", search.DefaultLimit, "show this many")
	f.StringArrayVar(&r.Folders, "folder", nil, "only notes under this `folder`; repeat for any of several")
	f.StringArrayVar(&r.Tags, "tag", nil, "only notes with this `tag`, or one nested under it")
	f.StringArrayVar(&r.People, "person", nil, "only notes that mention the person with this `name`")
	f.StringArrayVar(&r.Projects, "project", nil, "only notes that mention the project with this `name`")
	f.StringVar(&r.Since, "since", "", "only from this `time` on: 2027-01-08, 2026-12, \"last month\", 30d")
	f.StringVar(&r.Until, "until", "", "only up to the end of this `time`")
	return cmd
}

// dashesAsText moves a search's words after a --, so that one that starts with a
// dash is never a mistaken flag.
func dashesAsText(root *cobra.Command, args []string) []string {
	cmd, rest, err := root.Find(args)
	if err != nil || cmd.Name() != "search" {
		return args
	}
	cmd.InitDefaultHelpFlag()
	flags := []string{"search"}
	text := []string{"--"}
	for i := 0; i < len(rest); i++ {
		name, _, hasValue := strings.Cut(strings.TrimPrefix(rest[i], "--"), "=")
		flag := cmd.Flag(name)
		if short := rest[i]; len(short) >= 2 && short[0] == '-' && short[1] != '-' &&
			strings.Trim(short[2:], "=0123456789") == "" {
			flag = cmd.Flags().ShorthandLookup(short[1:2])
			hasValue = len(short) > 2
		}
		switch {
		case rest[i] == "--" && i+1 < len(rest):
			return slices.Concat(flags, text, rest[i+1:])
		case flag == nil || rest[i][0] != '-':
			text = append(text, rest[i])
		case flag.NoOptDefVal == "" && !hasValue && i+1 == len(rest):
			return args // cobra says that the value is missing
		case flag.NoOptDefVal == "" && !hasValue:
			flags = append(flags, rest[i], rest[i+1])
			i++
		default:
			flags = append(flags, rest[i])
		}
	}
	return append(flags, text...)
}

func (c *cli) linksCmd() *cobra.Command {
	return c.command("links NOTE", `Show a note's links, backlinks and related notes

NOTE is a path, a name or an alias.`,
		cobra.MinimumNArgs(1), func(args []string) error {
			g, err := get(c, operation.Links, words(args))
			if err != nil {
				return err
			}
			return c.show(g, g.Text())
		})
}

// progressBar shows an update of the index once it has taken long enough to notice.
func (c *cli) progressBar() func(done, total int) {
	const width, every = 30, 100 * time.Millisecond
	var next time.Time
	drawn := false
	return func(done, total int) {
		switch {
		case done == 1:
			next = time.Now().Add(every)
		case done == total && drawn:
			_, _ = fmt.Fprint(c.stderr, "\r\x1b[K")
		case done < total && time.Now().After(next):
			filled := width * done / total
			_, _ = fmt.Fprintf(c.stderr, "\rIndexing %s%s %d/%d", strings.Repeat("█", filled),
				strings.Repeat("░", width-filled), done, total)
			next = time.Now().Add(every)
			drawn = true
		}
	}
}
