package task

import (
	"slices"
	"strings"
	"testing"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
)

func parse(src string) []Task {
	tasks, _ := Parse("a.md", markdown.Parse(src))
	return tasks
}

func TestTasksAreCheckboxesOutsideCodeAndComments(t *testing.T) {
	src := strings.Join([]string{
		"---", "list:", "- [ ] frontmatter", "---",
		"- [ ] dash", "    * [X] nested", "\t\t+ [/] deeper", "", "1. [ ] numbered", "2) [-] cancelled", "",
		"> [!todo]", "> - [ ] callout", "",
		"```", "- [ ] fenced", "```", "", "    - [ ] indented code", "",
		"%%", "- [ ] comment", "%%", "<!--", "- [ ] html comment", "-->", "`- [ ] span`", "- [link](x)", "- [ ]",
		"- [1] footnote",
	}, "\n")
	for name, src := range map[string]string{
		"LF": src, "CRLF and BOM": "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n"),
	} {
		var got []string
		for _, task := range parse(src) {
			if task.Done {
				task.Text += " (done)"
			}
			got = append(got, task.Text)
		}
		if want := []string{
			"dash", "nested (done)", "deeper", "numbered", "cancelled (done)", "callout",
		}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestDueDateForms(t *testing.T) {
	for _, line := range []string{
		"Pay 📅 2027-01-08", "Pay 📆2027-01-08", "Pay 🗓️ 2027-01-08", "Pay [due:: 2027-01-08]",
		"Pay (due:: [[2027-01-08]])", "Pay due:2027-01-08",
		"Pay Due: 8 Jan 2027", "Pay ⏫ ⏳ 2027-01-01 📅 2027-01-08 ^abc", "[t-1] **Pay** — parent: x, due: 2027-01-08",
		"Pay (due: 2027-01-08)",
	} {
		if got := parse("- [ ] " + line); len(got) != 1 || got[0].Due != "2027-01-08" || got[0].Text != "Pay" {
			t.Errorf("%q: got %+v", line, got)
		}
	}
	if got := parse("- [ ] [t-1] **Pay** — parent: x, due: 2027-01-08")[0]; got.ID != "t-1" || got.Parent != "x" {
		t.Errorf("got %+v", got)
	}
}

func TestAnUnreadableDateIsReportedAndNotGuessed(t *testing.T) {
	tasks, faults := Parse("a.md", markdown.Parse("- [ ] Amount due: $50\n- [ ] Pay 📅 01/02/2027\n"))
	if len(tasks) != 2 || tasks[1].Due != "" || len(faults) != 1 || faults[0].Line != 2 {
		t.Errorf("got %+v, %v", tasks, faults)
	}
}

func TestIDsSurviveTickingAndMovingAndTellTwinsApart(t *testing.T) {
	before, after := parse("- [ ] Pay\n- [ ] Pay\n"), parse("# New\n- [ ] Other\n- [x] Pay 📅 2027-01-08\n")
	if before[0].ID == before[1].ID || parse("- [ ] Pay")[0].ID != after[1].ID {
		t.Errorf("got %+v and %+v", before, after)
	}
	for _, task := range parse("- [ ] Pay\n- [ ] Pay\n- [ ] Pay\n") {
		if task.ID == before[0].ID || task.ID == before[1].ID {
			t.Error("a stale id finds what may be another task")
		}
	}
}

func TestCompletingKeepsTheRecurrence(t *testing.T) {
	for _, c := range []struct {
		rule      string
		due, next dates.Day
	}{
		{"every day", "2027-01-04", "2027-01-05"},
		{"every 2 weeks", "2027-01-04", "2027-01-18"},
		{"every weekday", "2027-01-08", "2027-01-11"},
		{"every week on Tuesday, Friday", "2027-01-05", "2027-01-08"},
		{"every month", "2027-01-31", "2027-02-28"},
		{"every month on the last Friday", "2027-01-29", "2027-02-26"},
		{"every month on the 15th", "2027-01-15", "2027-02-15"},
		{"every year", "2028-02-29", "2029-02-28"},
		{"every week when done", "2026-12-01", "2027-01-11"},
	} {
		line := func(box string, day dates.Day) string {
			return "3. [" + box + "] Pay 🔁 " + c.rule + " 📅 " + string(day)
		}
		doc := markdown.Parse(line(" ", c.due) + "\r\n")
		got, err := Complete(doc, parse(doc.Src)[0], "2027-01-04")
		if want := line(" ", c.next) + "\r\n" + line("x", c.due) + " ✅ 2027-01-04\r\n"; got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	doc := markdown.Parse("- [ ] Pay 🔁 every blue moon 📅 2027-01-04")
	if _, err := Complete(doc, parse(doc.Src)[0], "2027-01-04"); err == nil {
		t.Error("a rule that cannot be read was ticked, which would end it")
	}
}
