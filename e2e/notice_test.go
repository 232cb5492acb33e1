package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func (u *user) questions(now string) (text string) {
	for _, a := range chiefJSON[[]ask](u, "inbox", now) {
		text += a.Question + "\n"
	}
	return text
}

// answerTo answers the open ask that holds some words.
func (u *user) answerTo(words string, args ...string) {
	u.t.Helper()
	asks := chiefJSON[[]ask](u, "inbox", args[len(args)-1])
	i := slices.IndexFunc(asks, func(a ask) bool { return strings.Contains(a.Question, words) })
	if i < 0 {
		u.t.Fatalf("no ask holds %q: %+v", words, asks)
	}
	u.chief(append([]string{"answer", asks[i].ID}, args...)...)
}

func TestAWeekOfNoticingMakesNoModelCall(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	model := u.withModel(hello)
	monday := in2099(5, "06:00")
	u.chief("person", "Dana Example", "--email", "dana@example.com", monday)
	u.chief("goal", "Ship the migration", monday)
	u.chief("goal", "Hire a baker", monday)
	u.chief("thread", "set", "Bank account", "Waiting for the form", "--state", "blocked", monday)
	u.write("old.md", strings.Repeat("- [ ] An old task 📅 2097-03-01\n", 500)+
		"- [ ] Send Dana Example the contract 📅 2099-01-07\n- [/] Paint the shop 📅 2099-01-07\n"+
		"- [ ] File the taxes 📅 2099-01-11\n")
	u.withCalendar("work", vevent("a", withDana), vevent("b", "SUMMARY:One|DTSTART:20990107T100000Z|DURATION:PT1H"),
		vevent("c", "SUMMARY:Two|DTSTART:20990107T103000Z|DURATION:PT1H"))
	u.tickAt(5, "06:00")
	u.wantNoAsk() // quiet hours
	u.tickAt(5, "09:10")
	wantIn(t, u.questions(monday), "You meet Dana Example at 10:00", "“Send Dana Example the contract” is due")
	wantIn(t, u.read("desk/inbox/You meet Dana Example at 10 00 and have not prepared. Ready.md"),
		"On you, with Dana Example:", "Briefing on Dana Example]]")
	wantIn(t, u.read("notes/Briefing on Dana Example.md"), "the contract")
	u.answerTo("the contract", "--option", "2", in2099(5, "09:20"))
	wantIn(t, u.read("old.md"), "the contract 📅 2099-01-14")
	u.configure("[calendars.broken]\nurl = '/nowhere.ics'")
	u.tickAt(5, "10:11")
	u.wantNoAsk()
	u.chief("disconnect", "calendar", "broken")

	u.tickAt(6, "09:00")
	u.answerTo("“One” clashes with “Two”", "--reply", "Ask tomorrow", in2099(6, "09:00"))
	u.tickAt(6, "15:00")
	u.wantNoAsk()
	u.tickAt(7, "09:00")
	wantIn(t, u.questions(monday), "clashes")
	u.chief("journal", "Interviewed a baker to hire", in2099(7, "12:00"))
	u.tickAt(8, "09:00")
	u.answerTo("“Bank account” has been blocked", "--option", "1", in2099(8, "09:00"))
	u.answerTo("“Ship the migration” shows no movement", "--option", "5", in2099(8, "09:00"))
	u.wantNoAsk()
	u.tickAt(9, "09:00")
	u.answerTo("File the taxes", "--option", "3", in2099(9, "09:00"))
	wantIn(t, u.read("old.md"), "- [-] File the taxes")
	u.tickAt(10, "09:00")
	u.wantNoAsk()
	wantNotIn(t, u.chief("thread", "list"), "Bank")
	wantCalls(t, model, "", 0)
}

func TestNoticesAreLimitedAndATiresomeKindOffersToStop(t *testing.T) {
	t.Parallel()
	u, now := withVault(t), in2099(5, "09:00")
	var tasks string
	for i := range 500 {
		tasks += fmt.Sprintf("- [ ] Chore number%d 📅 2099-01-06\n", i)
	}
	u.write("chores.md", tasks)
	u.tickAt(5, "09:00", "10:00")
	asks := chiefJSON[[]ask](u, "inbox")
	if len(asks) != 4 {
		t.Fatalf("the inbox holds %+v", asks)
	}
	for _, a := range asks[:3] {
		u.chief("answer", a.ID, "--option", "5", now)
	}
	u.answerTo("Turn it off?", "--option", "1", now)
	u.write("todos.md", "## Active\n"+strings.ReplaceAll(strings.Join(strings.SplitAfter(tasks, "\n")[:8], ""),
		" 📅 2099-01-06", ""))
	u.tickAt(6, "09:00")
	wantIn(t, u.read("chief.toml"), "off = ['deadline']")
	wantIn(t, u.onlyAsk().Question, "8 tasks are Active")
	u.chief("answer", u.onlyAsk().ID, "--option", "1", now)
	wantIn(t, u.read("todos.md"), "## Soon\n")
}

func TestARoutineStartsOnAnEventOnce(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	model := u.withModel(hello)
	u.write("scans/old.md", "Old")
	u.only("scan", "on: new-file scans\noutput: scans/report {time}.md", "File it.")
	u.write("routines/due.md", "---\non: deadline\noutput: due.md\n---\nPlan it.")
	u.write("scans/new.pdf", "New")
	u.chief("task", "add", "Pay the rent", "--due", "2099-01-06")
	u.tickAt(5, "09:00", "09:10", "09:20")
	wantCalls(t, model, "File it.", 1)
	wantCalls(t, model, "scans/new.pdf", 1)
	wantCalls(t, model, "“Pay the rent” is due", 1)
}
