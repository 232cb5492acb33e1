package talk

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

// Type is that of a note that holds the chief's reply.
const Type = "chat"

const (
	again     = "try again"
	replyKept = 3 * 24 * time.Hour
)

// ErrNoChat means that a chat has been disconnected, so its reply goes to the inbox.
var ErrNoChat = errors.New("it is not connected")

// message is a turn whose reply goes to a chat or to the inbox.
type message struct {
	Turn
	// Reply is saved once there is one, so that a crash costs no second run.
	Reply *reply `json:"reply,omitempty"`
}

type reply struct {
	Text   string   `json:"text"`
	Saved  []string `json:"saved,omitempty"`
	Failed bool     `json:"failed,omitempty"`
	Source string   `json:"source,omitempty"`
	// Quotes are the private notes that the text, or a change's summary, repeats.
	Quotes []string `json:"quotes,omitempty"`
	// IsSecondRun means that the first run was cut short.
	IsSecondRun bool `json:"second_run,omitempty"`
}

// A failure of the model is the reply. So only a crash or the cap leads to a second run.
var policy = job.Policy{Deadline: time.Hour, MaxTries: 2}

func (t Talker) queue() job.Queue[message] {
	return job.Queue[message]{
		Name:     "messages",
		StateDir: t.Vault.StateDir,
		Now:      t.Vault.Now,
		Policy:   policy,
		Ready:    t.canAnswer,
		Do:       t.answer,
		GiveUp:   t.giveUp,
		Migrate:  job.FromFolder(filepath.Join(t.Vault.StateDir, "messages"), fromFormat1),
	}
}

// QueueHealth says how the turns that wait stand.
func (t Talker) QueueHealth() job.Health { return t.queue().Health() }

// failed keeps the turns that the user may want tried again.
func (t Talker) failed() spool.Dir[Turn] {
	return spool.Dir[Turn](filepath.Join(t.Vault.StateDir, "messages-failed"))
}

// Queued counts the turns that wait.
func (t Talker) Queued() int { return t.queue().Len() }

// Queue takes a turn for later. The same id twice is one turn.
func (t Talker) Queue(id string, turn Turn) (receipt string, err error) {
	if err := t.Ready(); err != nil {
		return "", desk.Refusal("reading it needs a model, and " + err.Error())
	}
	receipt = "passed to the chief, whose reply comes to the inbox"
	if t.queue().Has(id) {
		return receipt, nil
	}
	// Its note goes on from here, whatever is said at the terminal meanwhile.
	if turn.Conversation == "" || turn.Conversation == AtTerminal {
		earlier, _, _ := t.conversations().Get(turn.Conversation)
		turn.Conversation = "c" + vault.NewID(8)
		if err := t.conversations().Put(turn.Conversation, earlier); err != nil {
			return "", err
		}
	}
	return receipt, t.queue().Add(job.Job[message]{ID: id, Lane: turn.Via, Data: message{Turn: turn}})
}

// Answer takes the queued turns, in order for each chat and for the inbox. At the cap or a pause
// they stay queued.
func (t Talker) Answer(ctx context.Context) vault.Report { return t.queue().Run(ctx) }

func (t Talker) canAnswer(j job.Job[message]) bool {
	return j.Data.Reply != nil || !errors.Is(t.Model.CheckCap(), model.ErrCap) // that has its ask
}

func (t Talker) answer(ctx context.Context, try *job.Try[message]) error {
	if try.Data.Reply == nil {
		if err := t.think(ctx, try); err != nil {
			return err
		}
	}
	return t.sendReply(try)
}

// think runs the model, and saves its reply or why there is none.
func (t Talker) think(ctx context.Context, try *job.Try[message]) error {
	if err := t.Model.CheckCap(); err != nil {
		if !errors.Is(err, model.ErrCap) {
			try.Report.Fail(err)
		}
		return job.ErrNotNow
	}
	said, err := t.Say(ctx, try.Data.Turn)
	waitsForResume := errors.Is(err, model.ErrPaused) && try.Data.Via == ""
	if errors.Is(err, model.ErrCap) || waitsForResume || err != nil && ctx.Err() != nil {
		return job.ErrCutShort
	}
	r := &reply{Text: said.Text, Source: said.Source, Quotes: said.Quotes, IsSecondRun: try.Tries > 1}
	if said.Text == "" && err != nil {
		try.Report.Fail(err)
		r = &reply{Text: err.Error(), Failed: true}
	}
	for _, c := range said.Changes {
		try.Report.Add(c, nil)
		r.Saved = append(r.Saved, fmt.Sprintf("%s (change %s)", c.Summary, c.ID))
		if c.Private {
			r.Quotes = append(r.Quotes, c.Paths()...)
		}
	}
	try.Data.Reply = r
	return try.Save()
}

func (t Talker) giveUp(try *job.Try[message], why error) error {
	if try.Data.Reply == nil {
		text := why.Error()
		if errors.Is(why, job.ErrCutShort) {
			text = "It was cut short twice, by the token cap or because chief stopped. " +
				"`chief log` shows anything that it left."
		}
		try.Data.Reply = &reply{Text: text, Failed: true}
	}
	return t.sendReply(try)
}

// sendReply is safe to repeat.
func (t Talker) sendReply(try *job.Try[message]) error {
	m := try.Data
	if m.Via != "" && !m.Reply.Failed {
		text := m.Reply.Text
		if len(m.Reply.Saved) > 0 {
			text += "\n\n**Saved:** " + markdown.EscapeAll(strings.Join(m.Reply.Saved, "; "))
		}
		if err := t.Send(m.Via, "said "+try.ID, text, m.Reply.Source); !errors.Is(err, ErrNoChat) {
			return err
		}
	}
	if m.Via != "" && m.Reply.Failed { // its ask may have to queue
		text := "That got no answer: " + markdown.EscapeAll(markdown.Clip(m.Reply.Text, 300))
		_ = t.Send(m.Via, "failed "+try.ID, text, "")
	}
	ask := m.ask(desk.Occurrence(Type, try.ID, try.Queued.Format(time.RFC3339Nano)))
	if m.Reply.Failed {
		t.failed().Prune(time.Now().Add(-keepFor))
		if err := t.failed().Put(ask.Key, m.Turn); err != nil {
			return err
		}
	}
	change, err := t.Desk.FileOnce(ask, 1)
	try.Report.Add(change, nil)
	return err
}

func (m message) ask(key string) desk.Ask {
	said := markdown.OneLine(redact.All(m.Skill + " " + m.Text))
	ask := desk.Ask{
		Type: Type, From: vault.Chief, Source: m.Reply.Source, Subject: m.Conversation, Key: key,
		Question: "Re: " + markdown.Clip(said, 80), Quote: markdown.Clip(m.Reply.Text, desk.MaxQuote),
		Options: []desk.Option{{Label: "Done", Sends: "done"}}, Quotes: m.Reply.Quotes,
	}
	if len(m.Reply.Saved) > 0 {
		saved := markdown.Clip(strings.Join(m.Reply.Saved, "; "), desk.MaxLine)
		ask.Facts = []desk.Fact{{Label: "Saved", Text: saved}}
	}
	if m.Reply.IsSecondRun {
		ask.Facts = append(ask.Facts, desk.Fact{Label: "Note", Text: "This ran twice, as the first run was cut short."})
	}
	if m.Reply.Failed {
		ask.Question, ask.Quote = "Your message got no answer. Try again?", ""
		ask.Facts = []desk.Fact{
			{Label: "You wrote", Text: markdown.Clip(said, 300)},
			{Label: "Why", Text: markdown.Clip(m.Reply.Text, 500)},
		}
		ask.Options = []desk.Option{{Label: "Try again", Sends: again}, {Label: "Leave it", Sends: "leave it"}}
	}
	return ask
}

// Handler continues a conversation when the user replies to one of its notes.
func (t Talker) Handler() desk.Handler {
	return desk.Handler{
		Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
			turn := Turn{Conversation: n.Subject, Text: answer.Reply}
			if slices.Contains(n.Chosen(answer), again) {
				earlier, found, _ := t.failed().Get(n.Key)
				if !found {
					return "", desk.Refusal("this machine no longer has that message; type it as your Reply")
				}
				turn = earlier
				turn.Text = strings.TrimSpace(earlier.Text + "\n" + answer.Reply)
			} else if answer.Reply == "" {
				return "closed", nil
			}
			return t.Queue(n.ID, turn)
		},
		WhyObsolete: func(n desk.Note) string {
			if t.Vault.Now().Sub(n.Created) > replyKept && t.Desk.Untouched(n) && n.Quote != "" {
				return "it needed no answer"
			}
			return ""
		},
	}
}
