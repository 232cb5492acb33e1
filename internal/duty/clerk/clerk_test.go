package clerk

import (
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

const (
	inbox  = "desk/inbox/Ship it.md"
	outbox = "desk/outbox/Ship it.md"
)

// office is a clerk with the default timing and a clock that the test moves.
type office struct {
	*Clerk
	v *vaulttest.Vault
	t *testing.T
}

func newOffice(t *testing.T) office { return officeAt(t, vaulttest.New(t)) }

func officeAt(t *testing.T, v *vaulttest.Vault) office {
	ix := index.New(v.Vault, t.TempDir())
	t.Cleanup(func() { _ = ix.Close() })
	return office{&Clerk{
		Terminals: func(string, string, desk.Note) (string, error) {
			return "", desk.Refusal("there are no terminals")
		},
		HostOf:   func(string) string { return "" },
		Converse: func(string, string) (string, error) { return "", desk.Refusal("it needs a model") },
		Vault:    v.Vault, Desk: desk.New(v.Vault), Memory: memory.Memory{Vault: v.Vault, Index: ix}, Home: "laptop",
		Timing: Timing{Settle: 2 * time.Second, Quiet: 30 * time.Second, Grace: 2 * time.Minute},
	}, v, t}
}

func (o office) ask(r Request) desk.Ask {
	o.t.Helper()
	r.Question, r.Options = "Ship it?", []desk.Option{{Label: "Yes", Sends: "ship"}, {Label: "No", Sends: "hold"}}
	a, _, err := o.Ask("api", r)
	vaulttest.Check(o.t, err)
	return a
}

// wait polls as the daemon does, a second at a time.
func (o office) wait(d time.Duration) (all vault.Report) {
	for ; d >= 0; d -= time.Second {
		r, _ := o.Poll(o.t.Context())
		all.Merge(r)
		o.v.Pass(time.Second)
	}
	return all
}

func (o office) wantAsk(id string, status desk.Status, answer string) {
	o.t.Helper()
	n, err := o.Desk.Find(id)
	if err != nil || n.Status != status || n.Answer != answer {
		o.t.Fatalf("the ask is %s with %q (%v); want %s with %q", n.Status, n.Answer, err, status, answer)
	}
}

func (o office) wantFiles(inInbox, inOutbox, inArchive int) {
	o.t.Helper()
	in, out, archive := o.v.List("desk/inbox"), o.v.List("desk/outbox"), o.v.List("desk/archive")
	if len(in) != inInbox || len(out) != inOutbox || len(archive) != inArchive {
		o.t.Fatalf("inbox %q, outbox %q, archive %q", in, out, archive)
	}
}

func (o office) wantPending(text string) desk.Note {
	o.t.Helper()
	pending, err := o.Pending()
	if err != nil || len(pending) != 1 || !strings.Contains(pending[0].Src, text) {
		o.t.Fatalf("want one pending ask with %q; got %+v, %v", text, pending, err)
	}
	return pending[0]
}

func tick(note string) string { return strings.Replace(note, "- [ ] Yes", "- [x] Yes", 1) }

func TestAnswersAsPhonesSaveThem(t *testing.T) {
	swap := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, c := range map[string]struct {
		edit func(string) string
		want string
	}{
		"a capital X":            {swap("- [ ] No", "- [X] No"), "hold"},
		"a star":                 {swap("- [ ] Yes", "* [x] Yes"), "ship"},
		"CRLF and a BOM":         {func(s string) string { return "\ufeff" + swap("\n", "\r\n")(tick(s)) }, "ship"},
		"a plug-in's done stamp": {swap("- [ ] Yes (sends `ship`)", "- [x] Yes (sends `ship`) ✅ 2027-01-04"), "ship"},
		"a reply on the line":    {swap("**Reply:**", "**Reply:**after lunch"), "after lunch"},
		"a reply below": {
			swap("**Reply:**\n", "**Reply:**\n\nFirst:\n  - [x] this\n\n---\nThen *that*\n"),
			"First:\n  - [x] this\n\n---\nThen *that*",
		},
		"a reply in the bold": {swap("**Reply:**", "**Reply: yes go**"), "yes go"},
		"a box and a reply":   {func(s string) string { return tick(s) + "but slowly" }, "ship\nbut slowly"},
		"words after the box": {
			swap("- [ ] Yes (sends `ship`)", "- [x] Yes (sends `ship`) on Friday"), "ship\non Friday",
		},
		"rewritten frontmatter": {func(s string) string {
			return tick(swap("---\nid: ", "---\ntags:\n  - \nid: ", "status: pending", `status: "pending"`, "T09:00",
				"T09:00:00")(s))
		}, "ship"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			a := o.ask(Request{})
			o.v.Put(inbox, c.edit(o.v.Get(inbox)))
			o.v.Move(inbox, "desk/outbox/Renamed 1.md")
			o.wait(time.Second)
			o.wantFiles(0, 1, 0)
			o.wait(time.Second)
			o.wantAsk(a.ID, desk.Delivered, c.want)
			o.wantFiles(0, 0, 1)
		})
	}
}

func TestATickInTheInboxIsNotAnAnswer(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	o.v.Put(inbox, tick(o.v.Get(inbox)))
	o.wait(3 * time.Minute)
	o.wantAsk(a.ID, desk.Pending, "")
}

func TestACopyLeftInTheInboxGoes(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	o.v.Put(outbox, tick(o.v.Get(inbox)))
	o.wait(2 * time.Second)
	o.wantAsk(a.ID, desk.Delivered, "ship")
	o.wantFiles(0, 0, 1)
}

func TestLitterAndConflictCopiesAreNotActedOn(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	names := []string{
		".DS_Store", ".syncthing.Ship it.md.tmp", "Ship it.md~", "~$hip it.md", "Ship it.md.tmp",
		"Ship it.sync-conflict-20270104-090000-ABCDEFG.md", "Ship it (conflicted copy 2027-01-04).md",
	}
	for _, name := range names {
		o.v.Put(path.Join("desk/outbox", name), tick(o.v.Get(inbox)))
	}
	o.wait(3 * time.Minute)
	o.wantAsk(a.ID, desk.Pending, "")
	for _, name := range names {
		o.v.Want(path.Join("desk/outbox", name), tick(o.v.Get(inbox)))
	}
}

func TestAnEvictedAnswerWaitsForItsDownload(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	answered := tick(o.v.Get(inbox))
	o.v.Move(inbox, "desk/outbox/.Ship it.md.icloud")
	if r := o.wait(10 * time.Second); len(r.Problems) != 1 || len(r.Changes) != 0 {
		t.Fatalf("got %+v", r)
	}
	o.v.Delete("desk/outbox/.Ship it.md.icloud")
	o.v.Put(outbox, answered)
	o.wait(31 * time.Second)
	o.wantAsk(a.ID, desk.Delivered, "ship")
}

func TestAHalfWrittenFileIsNotSent(t *testing.T) {
	whole := func(o office) string { return tick(o.v.Get(inbox)) + "but only to staging" }
	for _, upTo := range []string{"status:", "## Ship", "- [ ] No", "**Reply"} {
		o := newOffice(t)
		a, note := o.ask(Request{}), whole(o)
		half, _, _ := strings.Cut(note, upTo)
		o.v.Put(outbox, half)
		o.wait(time.Minute)
		o.wantFiles(1, 1, 0)
		o.v.Put(outbox, note)
		o.wait(31 * time.Second)
		o.wantAsk(a.ID, desk.Delivered, "ship\nbut only to staging")
	}
}

func TestTheMoveMayArriveBeforeTheEdit(t *testing.T) {
	for _, editLandsIn := range []string{outbox, inbox} {
		o := newOffice(t)
		a := o.ask(Request{})
		o.v.Move(inbox, outbox)
		o.wait(time.Minute)
		o.v.Put(editLandsIn, tick(o.v.Get(outbox)))
		o.wait(31 * time.Second)
		o.wantAsk(a.ID, desk.Delivered, "ship")
		o.wantFiles(0, 0, 1)
	}
}

func TestAHandledFileBroughtBackIsActedOnOnce(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	answered := tick(o.v.Get(inbox))
	o.v.Delete(inbox)
	for range 2 {
		o.v.Put(outbox, answered)
		o.wait(5 * time.Second)
		o.wantFiles(0, 0, 1)
	}
	o.v.Put(outbox, answered+"wait, not yet")
	o.wait(5 * time.Second)
	o.wantAsk(a.ID, desk.Delivered, "ship")
	o.wantPending("wait, not yet")
}

func TestAnUnusableAnswerComesBackWithItsWords(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	o.v.Put(outbox, strings.ReplaceAll(o.v.Get(inbox), "[ ]", "[x]")+"my words")
	o.v.Delete(inbox)
	o.wait(2 * time.Second)
	if n := o.wantPending("more than one box is ticked"); n.Reply != "my words" {
		t.Fatalf("the reply is %q", n.Reply)
	}
	o.v.Put(inbox, strings.Replace(o.v.Get(inbox), "[x]", "[ ]", 1))
	o.v.Move(inbox, outbox)
	o.wait(2 * time.Second)
	o.wantAsk(a.ID, desk.Delivered, "hold\nmy words")

	o.ask(Request{})
	o.v.Move(inbox, outbox)
	o.wait(119 * time.Second)
	o.wantFiles(0, 1, 1)
	o.wait(time.Second)
	o.wantPending("no box is ticked")
}

func TestHalfASentenceIsNeverSent(t *testing.T) {
	o := newOffice(t)
	o.RestoreTemplates()
	template := o.v.Get("desk/create/feedback.md")
	o.v.Move("desk/create/feedback.md", "desk/outbox/feedback.md")
	o.RestoreTemplates()
	o.v.Want("desk/create/feedback.md", template)
	o.wait(10 * time.Minute)
	for _, typed := range []string{"Never", "Never book", "Never book calls before ten"} {
		o.v.Put("desk/outbox/feedback.md", template+typed)
		o.wait(28 * time.Second)
		o.wantFiles(0, 1, 0)
	}
	o.wait(2 * time.Second)
	if prefs, _ := o.Memory.Preferences(); len(prefs) != 1 || prefs[0].Text != "Never book calls before ten" {
		t.Errorf("got %+v", prefs)
	}
}

func TestKillPausesAndTheOutboxIsStillRead(t *testing.T) {
	o := newOffice(t)
	o.RestoreTemplates()
	o.v.Move("desk/create/kill.md", "desk/outbox/kill.md")
	o.wait(2 * time.Second)
	resume := o.wantPending("Resume")
	if !o.Paused() {
		t.Fatal("not paused")
	}
	o.v.Put("desk/outbox/r.md", strings.Replace(resume.Src, "[ ]", "[x]", 1))
	o.wait(2 * time.Second)
	if o.Paused() {
		t.Error("still paused")
	}
}

func TestAMessageThatNothingHandlesIsKeptAndAnswered(t *testing.T) {
	o := newOffice(t)
	o.v.Put("desk/outbox/Untitled.md", "---\ntype: telegram\n---\nCall the bank")
	o.wait(2 * time.Second)
	reply := o.wantPending("is not a type of message")
	if !strings.Contains(o.v.Get(reply.Subject), "Call the bank") {
		t.Error("the message was not kept")
	}
	_, _, err := o.Answer(t.Context(), vault.User, reply.ID, desk.Answer{Option: 1})
	if err != nil || !strings.Contains(o.v.Get("todos.md"), "- [ ] Call the bank") {
		t.Errorf("it did not become a task: %v", err)
	}
}

func TestIdentityIsSourcePlusOccurrence(t *testing.T) {
	o := newOffice(t)
	first := o.ask(Request{From: "API"})
	if again := o.ask(Request{From: "API"}); again.ID != first.ID {
		t.Error("the same open question was filed twice")
	}
	if other := o.ask(Request{From: "WEB"}); other.ID == first.ID {
		t.Error("two sources share an ask")
	}
	_, _, err := o.Answer(t.Context(), vault.User, first.ID, desk.Answer{Option: 1})
	vaulttest.Check(t, err)
	o.wantAsk(o.ask(Request{From: "API"}).ID, desk.Pending, "")
}

func TestATiedAskIsWithdrawnHoweverItsSubjectCloses(t *testing.T) {
	const todos, threads = "- [ ] Pay the rent\n", "## In Flight\n- Rent — late\n"
	for name, c := range map[string]struct {
		edit func(*vaulttest.Vault)
		want desk.Status
	}{
		"ticked by hand": {func(v *vaulttest.Vault) {
			v.Put("a.md", "- [x] Pay the rent ✅ 2027-01-04\n")
		}, desk.Withdrawn},
		"note deleted":   {func(v *vaulttest.Vault) { v.Delete("a.md") }, desk.Withdrawn},
		"thread deleted": {func(v *vaulttest.Vault) { v.Put("compass/context.md", "## In Flight\n") }, desk.Withdrawn},
		"note renamed":   {func(v *vaulttest.Vault) { v.Move("a.md", "b.md") }, desk.Pending},
		"task reworded":  {func(v *vaulttest.Vault) { v.Put("a.md", "- [ ] Pay the rent today\n") }, desk.Pending},
		"note evicted":   {func(v *vaulttest.Vault) { v.Move("a.md", ".a.md.icloud") }, desk.Pending},
		"threads evicted": {func(v *vaulttest.Vault) {
			v.Move("compass/context.md", "compass/.context.md.icloud")
		}, desk.Pending},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			o.v.Put("a.md", todos)
			o.v.Put("compass/context.md", threads)
			a := o.ask(Request{Task: "a.md:1", Thread: "rent"})
			o.Tidy(0)
			c.edit(o.v)
			o.Tidy(0)
			o.wantAsk(a.ID, c.want, "")
		})
	}
}

func TestOnlyTheOwnerActs(t *testing.T) {
	laptop := newOffice(t)
	server := officeAt(t, vaulttest.At(t, laptop.v.Dir, "server"))
	a := laptop.ask(Request{})
	_, _, err := server.Answer(t.Context(), vault.User, a.ID, desk.Answer{Reply: "line one\n- [x] line two"})
	vaulttest.Check(t, err)
	server.wait(time.Minute)
	server.wantFiles(0, 1, 0)
	laptop.wait(2 * time.Second)
	laptop.wantAsk(a.ID, desk.Delivered, "line one\n- [x] line two")
}

func TestTerminalsAndFactsTellAsksApart(t *testing.T) {
	o := newOffice(t)
	requests := []Request{
		{Terminal: "1"}, {Terminal: "2"}, {Terminal: "1", Occurrence: "k"}, {Terminal: "2", Occurrence: "k"},
		{Facts: []desk.Fact{{Label: "Doing", Text: "run the tests"}}}, {
			Facts: []desk.Fact{{Label: "Doing", Text: "drop the table"}},
		},
	}
	for _, r := range append(requests, requests...) {
		o.ask(r)
	}
	o.wantFiles(len(requests), 0, 0)
}

func TestAnEvictedAskIsNotFiledAgain(t *testing.T) {
	o := newOffice(t)
	first := o.ask(Request{})
	o.v.Move(inbox, "desk/inbox/.Ship it.md.icloud")
	if again := o.ask(Request{}); again.ID != first.ID {
		t.Error("filed twice")
	}
}

func TestWordsOutsideTheReplyAreNeverLeftOffAnAnswer(t *testing.T) {
	for old, typed := range map[string]string{
		"## Ship it?": "## Ship it?\nonly after Friday", "`hold`)": "`hold`) only after Friday",
		"- [ ] No": "- [ ] only after Friday\n- [ ] No",
	} {
		o := newOffice(t)
		o.ask(Request{})
		o.v.Put(inbox, strings.Replace(tick(o.v.Get(inbox)), old, typed, 1))
		o.v.Move(inbox, outbox)
		o.wait(2 * time.Second)
		o.wantPending(`outside the Reply ("only after Friday")`)
	}
}

func TestAClosedAskStaysClosedWhenItsArchivedNoteIsGone(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	note := o.v.Get(inbox)
	closed, _, err := o.Answer(t.Context(), vault.User, a.ID, desk.Answer{Option: 1})
	vaulttest.Check(t, err)
	o.v.Delete(closed.Path)
	o.v.Put(inbox, note)
	if pending, _ := o.Pending(); len(pending) != 0 {
		t.Error("it came back")
	}
	o.Tidy(0)
	o.wantFiles(0, 0, 1)
}

func TestAnAskDraggedToTheArchive(t *testing.T) {
	o := newOffice(t)
	a := o.ask(Request{})
	note := o.v.Get(inbox)
	o.v.Delete(inbox)
	o.v.Put("desk/archive/Ship it.md", tick(note))
	o.Tidy(0)
	o.wantPending("an answer in the archive is not sent")
	o.v.Delete(inbox)
	o.v.Put("desk/archive/Ship it.md", note)
	o.Tidy(0)
	o.wantAsk(a.ID, desk.Withdrawn, "")
}

func TestAHandledMessageBroughtBackIsNotActedOnAgain(t *testing.T) {
	o := newOffice(t)
	send := func(text string, saved time.Time) {
		o.v.Put("desk/outbox/m.md", text)
		vaulttest.Check(t, os.Chtimes(o.v.Abs("desk/outbox/m.md"), saved, saved))
		o.wait(5 * time.Second)
	}
	const kill, feedback = "---\ntype: kill\n---\n", "---\ntype: feedback\n---\nUse tabs"
	send(kill, vaulttest.Start)
	_, err := o.Resume(vault.User)
	vaulttest.Check(t, err)
	send(kill, vaulttest.Start)
	if o.Paused() {
		t.Error("paused again")
	}
	send(feedback, vaulttest.Start)
	_, _, err = o.Memory.Prefer(vault.User, "Use spaces", "tabs")
	vaulttest.Check(t, err)
	send(feedback, vaulttest.Start.Add(time.Hour))
	if o.prefers("Use tabs") {
		t.Error("the replaced preference is back")
	}
	send(kill, vaulttest.Start.Add(time.Hour))
	if !o.Paused() {
		t.Error("a new kill was ignored")
	}
}

func TestWhatCannotBeSentIsLeftInPlaceAndNamed(t *testing.T) {
	for name, put := range map[string]func(office){
		"is a link":   func(o office) { vaulttest.Check(t, os.Symlink("../../a.md", o.v.Abs("desk/outbox/a.md"))) },
		"but no text": func(o office) { o.v.Put("desk/outbox/#1 Call the bank.md", "") },
	} {
		o := newOffice(t)
		o.RestoreTemplates()
		o.v.Put("a.md", "Mine")
		put(o)
		o.wait(3 * time.Minute)
		o.wantPending(name)
		o.wantFiles(1, 1, 0)
		o.v.Want("a.md", "Mine")
	}
}

func TestATiedAskNeverMovesToATaskThatWasThereAlready(t *testing.T) {
	o := newOffice(t)
	o.v.Put("a.md", "- [ ] Pay invoice for Acme\n- [ ] Pay invoice\n")
	a := o.ask(Request{Task: "a.md:1"})
	o.v.Put("a.md", "- [ ] Pay invoices for Acme\n- [ ] Pay invoice\n")
	o.Tidy(0)
	o.wantAsk(a.ID, desk.Pending, "")
	o.v.Put("a.md", "- [ ] Pay invoice\n")
	o.Tidy(time.Hour)
	o.wantAsk(a.ID, desk.Pending, "")
	o.Tidy(0)
	o.wantAsk(a.ID, desk.Withdrawn, "")
}
