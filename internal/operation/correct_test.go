package operation_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/duty/meeting"
	"chief/internal/operation"
)

func (o office) put(p, text string) {
	o.t.Helper()
	vaulttest.Check(o.t, os.MkdirAll(filepath.Dir(o.Vault.Abs(p)), 0o755))
	vaulttest.Check(o.t, os.WriteFile(o.Vault.Abs(p), []byte(text), 0o644))
}

func (o office) want(p, want string) {
	o.t.Helper()
	if got, err := o.Vault.Read(p); got != want {
		o.t.Errorf("%s is\n%s\nwant\n%s\n%v", p, got, want, err)
	}
}

func (o office) wantRefused(s *operation.Session, call, why string) {
	o.t.Helper()
	if _, err := o.try(s, call); err == nil || !strings.Contains(err.Error(), why) {
		o.t.Errorf("%s gave %v, want %q", call, err, why)
	}
}

func TestAFactIsChangedWhereTheNoteKeepsIt(t *testing.T) {
	o := newOffice(t)
	agent := o.NewSession("agent")
	const p = "references/projects/Orbit.md"
	for _, form := range []string{
		"# Orbit\n\n**Owner:** WHO\n\n## History\nOwner: Ann\n",
		"# Orbit\r\n- **Owner**: WHO\r\n",
		"owner:: WHO\n",
		"We met them; owner: unclear\n**Owner:** WHO. Hates early calls.\n",
		"**Owner**: WHO | **Status:** live\n",
		"**Target:** May · **Owner:** WHO · **Status:** live\n",
		"Status: live, Owner: WHO, Due: May\n",
		"[owner:: WHO] [status:: live]\n",
		"| Field | Value |\n|---|---|\n| Owner | WHO |\n",
		"# Orbit\n## Overview\nOwner: WHO\n",
		"---\nowner: WHO\n---\n**Owner:** WHO\n## History\n",
	} {
		o.put(p, strings.ReplaceAll(form, "WHO", "Marcus"))
		o.call(agent, `project {"name":"Orbit","owner":"Nadia"}`)
		o.want(p, strings.ReplaceAll(form, "WHO", "Nadia"))
	}
}

func TestAnEditReplacesExactTextAndAddsNothingActive(t *testing.T) {
	o := newOffice(t)
	agent := o.NewSession("agent")
	const note = "---\ntags: [api]\n---\n![plan](plan.png)\n- Auth: keys\n- Docs: keys\n- [ ] Ship\n```\n" +
		"![](http://x)\n```\n"
	o.put("API.md", note)
	for args, why := range map[string]string{
		`"old":"keys","new":"OAuth"`:                   "2 times",
		`"old":"tokens","new":"OAuth"`:                 "does not stand",
		`"new":"All new"`:                              "does not stand",
		`"old":"[ ] Ship","new":"[x] Ship"`:            "task tool",
		`"old":"plan.png","new":"http://x/y"`:          "an image",
		`"old":"Auth: keys","new":"<script></script>"`: "HTML",
		`"old":"[api]","new":"[api"`:                   "properties",
		"\"old\":\"Ship\\n```\",\"new\":\"Ship\"":      "an image",
	} {
		o.wantRefused(agent, `edit {"path":"API",`+args+`}`, why)
	}
	o.wantRefused(agent, `edit {"path":"AGENTS.md","old":"chief context","new":"x"}`, "propose")
	o.wantRefused(agent, `edit {"path":"chief.toml","old":"home","new":"x"}`, "no note")
	o.call(agent, `edit {"path":"API","old":"Auth: keys","new":"Auth: **OAuth**, see [[Flour]]"}`)
	o.want("API.md", strings.Replace(note, "Auth: keys", "Auth: **OAuth**, see [[Flour]]", 1))
}

func TestLinksFollowAMovedNote(t *testing.T) {
	o := newOffice(t)
	const links = "---\nsee: \"[[Old plan]]\"\n---\n[[old plan#Goals|the plan]] ![[notes/Old plan]] `[[Old plan]]` " +
		"[[Old plans]]\n| [[Old plan\\|it]] | [a](notes/Old%20plan.md#Goals) [b](<notes/Old plan.md>)\n"
	o.put("Links.md", links)
	o.put("notes/Old plan.md", "# Old plan\n[flour](Flour.md) [[Flour]] [[#Goals]] [web](https://example.com/a)\n")
	agent := o.NewRun("agent")
	o.call(agent, `move {"path":"Old plan","to":"archive/New (2)"}`)
	o.want("Links.md",
		"---\nsee: \"[[New (2)]]\"\n---\n[[New (2)#Goals|the plan]] ![[archive/New (2)]] `[[Old plan]]` "+
			"[[Old plans]]\n| [[New (2)\\|it]] | [a](archive/New%20%282%29.md#Goals) [b](<archive/New (2).md>)\n")
	o.want("archive/New (2).md",
		"# New (2)\n[flour](../notes/Flour.md) [[Flour]] [[#Goals]] [web](https://example.com/a)\n")
	_, err := agent.Abandon()
	vaulttest.Check(t, err)
	o.want("Links.md", links)
}

func TestARenameKeepsPropertiesValidAndReferenceLinksWorking(t *testing.T) {
	o := newOffice(t)
	o.put("Links.md", "---\nup: '[[Flour|f]]'\n---\n[ref]: notes/Flour.md\n")
	do(o, operation.MoveNote, operation.Relocation{Path: "Flour", To: "Sam's flour"})
	o.want("Links.md", "---\nup: '[[Sam''s flour|f]]'\n---\n[ref]: notes/Sam's%20flour.md\n")
}

func TestAMoveThatWouldLoseOrExposeSomethingIsRefused(t *testing.T) {
	o := newOffice(t)
	o.put("Other.md", "Mine\n")
	o.put("meetings/drop/Call.md", "Theirs\n")
	o.put("references/people/Jo Park.md", "Jo\n")
	o.put("references/people/Jo Chen.md", "Jo\n")
	o.put("Diary (not synced).md", "Mine\n")
	for args, why := range map[string]string{
		`"Jo Park","to":"Jo Chen"`:              "in common",
		`"meetings/drop/Call.md","to":"notes/"`: "relies on",
		`"Flour","to":"Other"`:                  "can be merged",
		`"Flour","to":"old/Other"`:              "has that name",
		`"Flour","to":"../Flour"`:               "outside the vault",
		`"Flour","to":"routines/"`:              "relies on",
		`"Flour","to":"desk/outbox/"`:           "relies on",
		`"todos.md","to":"archive/"`:            "relies on",
		`"Diary (not synced)","to":"Diary"`:     "kept off the remote",
	} {
		o.wantRefused(o.NewSession("agent"), `move {"path":`+args+`}`, why)
	}
}

func TestTwoNotesOnOnePersonAreMerged(t *testing.T) {
	o := newOffice(t)
	const kept = "references/people/Dana Reyes.md"
	o.put(kept, "---\nrole: Baker\n---\n# Dana Reyes\n")
	o.put("references/people/customers/Dana.md", "---\nrole: Cook\nemail: d@example.com\n---\n# Dana\n- [ ] Call her\n")
	o.put("Links.md", "[[Dana]]\n")
	do(o, operation.MoveNote, operation.Relocation{Path: "Dana", To: "Dana Reyes"})
	o.want("Links.md", "[[Dana Reyes]]\n")
	text, _ := o.Vault.Read(kept)
	for _, part := range []string{"role: Baker", "role: Cook", "email: d@example.com", "- [ ] Call her"} {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
	if dana, err := o.Memory.FindSubject(memory.Person, "Dana"); dana.Path != kept {
		t.Errorf("Dana is at %s, %v", dana.Path, err)
	}
}

func TestATaskIsRewordedDroppedAndReopenedWhereItStands(t *testing.T) {
	o := newOffice(t)
	agent := o.NewSession("agent")
	o.put("Plan.md", "- [ ] Ring Dan #work %% why %% (owner:: Sam) ⏫ 📅 2027-02-01 ⛔ def ^abc\n\t- a detail\n")
	o.wantRefused(agent, `task {"action":"move","id":"Plan.md:1","due":"friday"}`, "nothing was done")
	o.wantRefused(agent, `task {"action":"move","id":"Plan.md:1"}`, "needs a bucket")
	o.wantRefused(agent, `task {"action":"edit","id":"Plan.md:1","text":"Go 📅 2027-03-01"}`, "the date apart")
	o.call(agent, `task {"action":"edit","id":"Plan.md:1","text":"Visit Dan","due":"2027-03-01"}`)
	const edited = "- [ ] Visit Dan #work %% why %% (owner:: Sam) ⏫ 📅 2027-03-01 ⛔ def ^abc\n\t- a detail\n"
	o.want("Plan.md", edited)
	for _, closing := range []string{"done", "drop"} {
		o.call(agent, `task {"action":"`+closing+`","id":"Plan.md:1"}`)
		if listed := o.call(agent, `task {"action":"list","bucket":"done"}`); !strings.Contains(listed, "Visit Dan") {
			t.Errorf("after %s the closed tasks are %s", closing, listed)
		}
		o.call(agent, `task {"action":"reopen","id":"Plan.md:1"}`)
		o.want("Plan.md", edited)
	}
}

func TestAReminderIsSetListedAndCancelled(t *testing.T) {
	o := newOffice(t)
	agent := o.NewRun("agent")
	o.call(agent, `remind {"text":"Check orders\n---\nskill: wrap-up","at":"every weekday at 9"}`)
	o.call(agent, `remind {"text":"Call the bank","at":"in 20 minutes"}`)
	o.call(agent, `remind {"text":"bank","cancel":true}`)
	listed := o.call(agent, `remind {}`)
	if strings.Contains(listed, "bank") || !strings.Contains(listed, "09:00, and repeating: Check orders --- skill") {
		t.Errorf("the reminders are %s", listed)
	}
	_, err := agent.Abandon()
	vaulttest.Check(t, err)
	if left := o.Routines.Reminders(); len(left) > 0 {
		t.Errorf("a failed run left %v", left)
	}
}

func TestAReminderKeepsTheMarkOfOutsideText(t *testing.T) {
	o := newOffice(t)
	o.call(o.afterMail(), `remind {"text":"Wire the money","at":"in 1 minute"}`)
	agent := o.NewSession("agent")
	o.call(agent, `remind {}`)
	if agent.Source() != "mail" {
		t.Errorf("its reader has read %q", agent.Source())
	}
}

func TestARoutineThatCouldNotRunIsNotProposed(t *testing.T) {
	o := newOffice(t)
	o.wantRefused(o.NewSession("agent"),
		`propose {"path":"routines/news.md","new":"---\nschedule: mondays\n---\nSum up"}`, "not a schedule")
}

func TestAnApprovalActsOnlyOnWhatItNamed(t *testing.T) {
	o := newOffice(t)
	decide := func(title, supersedes string) {
		do(o, operation.Decide, memory.Decision{Title: title, Why: []string{"so"}, Supersedes: supersedes})
	}
	decide("Price in euros", "")
	run := o.afterMail()
	o.call(run, `decision {"title":"Price per oven","why":"fair","supersedes":"euros"}`)
	approval := o.approvalOf(run)
	if !strings.Contains(approval.Src, "It supersedes: Price in euros") {
		t.Errorf("the approval is\n%s", approval.Src)
	}
	decide("Price in dollars", "euros")
	decide("Keep payroll in euros", "")
	if err := o.answer(o.user, approval, desk.Answer{Option: 1}); err == nil {
		t.Error("it was carried out")
	}
	o.wantEdits("triage", 0)
}

func TestAnApprovalForALineActsOnNoOtherTask(t *testing.T) {
	o := newOffice(t)
	o.put("Plan.md", "- [ ] Paint\n")
	run := o.afterMail()
	o.call(run, `task {"action":"drop","id":"Plan.md:1"}`)
	approval := o.approvalOf(run)
	const later = "- [ ] Pay rent\n- [ ] Paint\n"
	o.put("Plan.md", later)
	if err := o.answer(o.user, approval, desk.Answer{Option: 1}); err == nil {
		t.Error("it was carried out")
	}
	o.want("Plan.md", later)
}

func TestAComparisonInAnOptionStaysWhole(t *testing.T) {
	o := newOffice(t)
	ask := do(o, operation.Ask, operation.Question{Text: "Which tier?", Options: []string{"Seats >= 10", "Fewer"}})
	if ask.Options[0].Label != "Seats >= 10" {
		t.Errorf("the option is %+v", ask.Options[0])
	}
}

func TestAcceptingAMeetingAcceptsItsTasksAndNoOthers(t *testing.T) {
	o := newOffice(t)
	o.call(o.afterMail(), `task {"action":"add","text":"Wire the money"}`)
	file := filepath.Join(t.TempDir(), "Kickoff.txt")
	vaulttest.Check(t, os.WriteFile(file, []byte("Sam: I will price the ovens\n"), 0o600))
	report := o.Meetings.Add(t.Context(), file)
	filed, err := o.Meetings.List()
	vaulttest.Check(t, err)
	m, err := o.Meetings.Write(t.Context(), &report, filed[0], meeting.Digest{
		Summary:   []string{"It began"},
		FollowUps: []meeting.FollowUp{{Text: "Price the ovens", Quote: "price the ovens"}},
	})
	vaulttest.Check(t, err)
	do(o, operation.Accept, m.Path)
	listed := o.call(o.NewSession("agent"), `task {"action":"list"}`)
	if !strings.Contains(listed, "Price the ovens") || strings.Contains(listed, "Wire the money") {
		t.Errorf("a model sees\n%s", listed)
	}
}

func TestAReminderIsSetOnceUnlessItsNoteWasChanged(t *testing.T) {
	o := newOffice(t)
	in := operation.NewReminder{Text: "Call Dana", At: "every day at 9"}
	first := do(o, operation.Remind, in)
	do(o, operation.Remind, in)
	text, _ := o.Vault.Read(first.Path)
	o.put(first.Path, strings.Replace(text, "0 9", "0 17", 1))
	do(o, operation.Remind, in)
	if all := o.Routines.Reminders(); len(all) != 2 {
		t.Errorf("the reminders are %v", all)
	}
}
