package notice

import (
	"slices"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

// scene is one cause of a kind: how it comes about, and how it goes.
type scene struct {
	// begin leaves the cause just short of an ask, and ripen takes it the last step.
	begin, ripen, end func(*watch)
	question          string
}

func aMinuteLater(w *watch) { w.v.Pass(time.Minute) }

// waitUntilTheEveOf looks once, and moves the clock to the last minute before that many days have begun.
func (w *watch) waitUntilTheEveOf(days int) {
	w.t.Helper()
	w.wantOpen(0)
	w.v.Pass(w.v.Today().Add(days).At(0, 0, time.UTC).Sub(w.v.Now()) - time.Minute)
}

var scenes = map[Kind]scene{
	MeetingSoon: {
		begin:    func(w *watch) { w.addEvent("Pricing", 61*time.Minute, danaNote) },
		ripen:    aMinuteLater,
		end:      func(w *watch) { w.v.Put("notes/Prep 2027-01-04.md", "Ask Dana Reyes about prices.\n") },
		question: "You meet Dana Reyes at 10:01 and have not prepared. Ready?",
	},
	Clash: {
		begin: func(w *watch) {
			w.addEvent("Board", 2*oneDay)
			w.addEvent("Dentist", 2*oneDay+59*time.Minute)
			w.waitUntilTheEveOf(1)
		},
		ripen:    aMinuteLater,
		end:      func(w *watch) { w.events[1].Start = w.events[0].End },
		question: "“Board” clashes with “Dentist” on Wed 6 Jan at 09:59. Sort it out?",
	},
	Deadline: {
		begin: func(w *watch) {
			w.v.Put("notes/Work.md", "- [ ] Send the deck 📅 2027-01-07\n")
			w.waitUntilTheEveOf(1)
		},
		ripen:    aMinuteLater,
		end:      func(w *watch) { w.v.Put("notes/Work.md", "- [x] Send the deck 📅 2027-01-07\n") },
		question: "“Send the deck” is due on Thu 7 Jan and shows no progress. What now?",
	},
	Unanswered: {
		begin: func(w *watch) {
			w.mail = []Mail{{ID: "m1", Person: danaNote, Subject: "Prices", Date: w.v.Now()}}
			w.v.Pass(2*oneDay - time.Minute)
		},
		ripen:    aMinuteLater,
		end:      func(w *watch) { w.mail = nil },
		question: "Dana Reyes wrote on Mon 4 Jan and has no reply. What now?",
	},
	Transcript: {
		begin:    func(w *watch) { w.v.Put("meetings/Kickoff.md", "We began.\n") },
		ripen:    func(w *watch) { w.meetings = []Meeting{{"t1", "Kickoff", "meetings/Kickoff.md", true, 2}} },
		end:      func(w *watch) { w.meetings = nil },
		question: "“Kickoff” is summarised. Is it right?",
	},
	Thread: {
		begin: func(w *watch) {
			w.setThread("waiting for the landlord", memory.Blocked)
			w.waitUntilTheEveOf(3)
		},
		ripen:    aMinuteLater,
		end:      func(w *watch) { w.setThread("waiting for the lawyer", memory.Blocked) },
		question: "“Lease” has been blocked since Mon 4 Jan. Where does it stand?",
	},
	Goal: {
		begin: func(w *watch) {
			_, _, err := w.Memory.AddGoal(vault.User, "Hire a baker", memory.Week)
			vaulttest.Check(w.t, err)
			w.waitUntilTheEveOf(3)
		},
		ripen: aMinuteLater,
		end: func(w *watch) {
			_, _, err := w.Memory.AddEntry(vault.User, "Met a baker whom we could hire")
			vaulttest.Check(w.t, err)
		},
		question: "The week's goal “Hire a baker” shows no movement. What now?",
	},
	TooActive: {
		begin: func(w *watch) {
			w.addTask("Order flour", memory.Active)
			w.addTask("Paint the shop", memory.Active)
			w.addTask("Learn Polish", memory.Soon)
		},
		ripen:    func(w *watch) { w.addTask("Fix the oven", memory.Active) },
		end:      func(w *watch) { w.MaxActive = 3 },
		question: "3 tasks are Active, and your limit is 2. Which can wait?",
	},
}

// asked plays a kind's scene up to its ask.
func asked(t *testing.T, k Kind) (*watch, desk.Note) {
	t.Helper()
	w := newWatch(t)
	scenes[k].begin(w)
	scenes[k].ripen(w)
	return w, w.wantOpen(1)[0]
}

func forEachKind(t *testing.T, test func(*testing.T, Kind)) {
	for _, k := range Kinds() {
		t.Run(string(k), func(t *testing.T) {
			if _, found := scenes[k]; !found {
				t.Fatal("this kind needs a scene")
			}
			test(t, k)
		})
	}
}

func TestEachKindAsksOnTimeOnceAndWithdrawsWhenItsCauseGoes(t *testing.T) {
	forEachKind(t, func(t *testing.T, k Kind) {
		w, s := newWatch(t), scenes[k]
		s.begin(w)
		w.wantOpen(0)

		s.ripen(w)
		n := w.wantOpen(1)[0]
		if n.Type != k.Type() || n.Question != s.question {
			t.Errorf("the ask is of type %s: %s", n.Type, n.Question)
		}

		w.v.Pass(time.Minute)
		if r := w.Pass(k); len(r.Changes) > 0 {
			t.Errorf("a second look changes the vault: %s", r.Changes[0].Summary)
		}

		s.end(w)
		w.wantOpen(0)
		closed, err := w.Desk.Find(n.ID)
		if err != nil || closed.Status != desk.Withdrawn {
			t.Errorf("the ask is %s (%v)", closed.Status, err)
		}
	})
}

func TestADismissedCauseIsNotAskedAboutAgain(t *testing.T) {
	forEachKind(t, func(t *testing.T, k Kind) {
		w, n := asked(t, k)
		w.tick(n, "Dismiss")
		w.wantOpen(0)
		w.v.Pass(oneDay)
		w.wantOpen(0)
		if len(w.operations.calls) > 0 {
			t.Errorf("dismissing calls %q", w.operations.calls)
		}
	})
}

func TestAKindThatIsTurnedOffLosesItsAskAndFilesNoOther(t *testing.T) {
	w, _ := asked(t, Unanswered)
	w.Off = []Kind{Unanswered}
	w.addOldMail(1)
	w.addEvent("Pricing", time.Hour, danaNote)
	if n := w.wantOpen(1)[0]; n.Type != MeetingSoon.Type() {
		t.Errorf("the ask is of type %s", n.Type)
	}
}

func TestEveryKindHasWhatItNeeds(t *testing.T) {
	handlers := Noticer{}.Handlers()
	seen := map[Kind]bool{}
	for _, r := range allRules() {
		if r.kind == "" || r.look == nil || seen[r.kind] {
			t.Errorf("%q needs a name of its own and a way to look", r.kind)
		}
		seen[r.kind] = true
		if h := handlers[r.kind.Type()]; h.Deliver == nil || !h.Once {
			t.Errorf("%s needs a handler that runs once", r.kind)
		}
		if slices.Contains(QuickKinds(), r.kind) == slices.Contains(SlowKinds(), r.kind) {
			t.Errorf("%s must be either quick or slow", r.kind)
		}
		if r.cannotWait && r.slow {
			t.Errorf("%s cannot wait, yet is looked for only now and then", r.kind)
		}
		var parsed Kind
		if err := parsed.UnmarshalText([]byte(strings.ToUpper(string(r.kind)))); err != nil || parsed != r.kind {
			t.Errorf("a config reads %s as %q (%v)", r.kind, parsed, err)
		}
	}
}

func TestAnUnknownKindIsRefusedWithTheKnownOnes(t *testing.T) {
	err := new(Kind).UnmarshalText([]byte("clashes"))
	if err == nil || !strings.Contains(err.Error(), string(Deadline)) {
		t.Errorf("the error is %v", err)
	}
}

func TestWhatNeedsNoLookIsLeftAlone(t *testing.T) {
	tasks := func(text string) func(*watch) { return func(w *watch) { w.v.Put("notes/Work.md", text) } }
	for name, arrange := range map[string]func(*watch){
		"a meeting with a stranger": func(w *watch) { w.addEvent("Pricing", time.Hour, "") },
		"a meeting that has begun":  func(w *watch) { w.addEvent("Pricing", 0, danaNote) },
		"an overdue task":           tasks("- [ ] Send the deck 📅 2027-01-03\n"),
		"a task under way":          tasks("- [/] Send the deck 📅 2027-01-05\n"),
		"a task with a step ticked": tasks("- [ ] Send the deck 📅 2027-01-05\n  - [x] Outline\n"),
		"a task that was written about": func(w *watch) {
			tasks("- [ ] Send the deck 📅 2027-01-05\n")(w)
			w.v.Put("notes/Draft 2027-01-03.md", "The deck is nearly fit to send.\n")
		},
		"mail from a stranger": func(w *watch) {
			w.addOldMail(1)
			w.mail[0].Person = ""
		},
		"a clash that has begun": func(w *watch) {
			w.addEvent("Board", -time.Minute)
			w.addEvent("Dentist", 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWatch(t)
			arrange(w)
			w.wantOpen(0)
		})
	}
}

func TestAThreadThatIsNotBlockedHasAFullWeek(t *testing.T) {
	w := newWatch(t)
	w.setThread("reading it", "")
	w.waitUntilTheEveOf(8)
	w.wantOpen(0)
	w.v.Pass(time.Minute)
	if n := w.wantOpen(1)[0]; !strings.Contains(n.Question, "has had no news since Mon 4 Jan") {
		t.Errorf("it asks: %s", n.Question)
	}
}

func TestAKnotOfClashesIsOneAskInWhichNoTitleIsALink(t *testing.T) {
	w := newWatch(t)
	for _, title := range []string{"[[Board]]", "Dentist", "Lunch"} {
		w.addEvent(title, 3*time.Hour)
	}
	if n := w.wantOpen(1)[0]; !strings.HasPrefix(n.Question, "“((Board))” clashes") {
		t.Errorf("it asks: %s", n.Question)
	}
}
