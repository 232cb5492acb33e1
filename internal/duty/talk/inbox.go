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

// job is a turn whose reply goes to the inbox.
type job struct {
	Turn
	Queued time.Time `json:"queued"`
	// Tries counts the runs that were cut short, by a crash or by the cap.
	Tries int `json:"tries,omitempty"`
	// Ask is the reply, once there is one, so that a crash costs no second run.
	Ask *reply `json:"reply,omitempty"`
}

type reply struct {
	Text   string   `json:"text"`
	Saved  []string `json:"saved,omitempty"`
	Failed bool     `json:"failed,omitempty"`
	Source string   `json:"source,omitempty"`
	// Quotes are the private notes that the text, or a change's summary, repeats.
	Quotes []string `json:"quotes,omitempty"`
}

func (t Talker) queue() spool.Dir[job] {
	return spool.Dir[job](filepath.Join(t.Vault.StateDir, "messages"))
}

// failed keeps the turns that the user may want tried again.
func (t Talker) failed() spool.Dir[Turn] {
	return spool.Dir[Turn](filepath.Join(t.Vault.StateDir, "messages-failed"))
}

// Queued counts the turns that wait.
func (t Talker) Queued() int { return len(t.queue().Names()) }

// Queue takes a turn for later. The same id twice is one turn.
func (t Talker) Queue(id string, turn Turn) (receipt string, err error) {
	if err := t.Ready(); err != nil {
		return "", desk.Refusal("reading it needs a model, and " + err.Error())
	}
	if _, queued, _ := t.queue().Get(id); !queued {
		// Its note goes on from here, whatever is said at the terminal meanwhile.
		if turn.Conversation == "" || turn.Conversation == AtTerminal {
			earlier, _, _ := t.conversations().Get(turn.Conversation)
			turn.Conversation = "c" + vault.NewID(8)
			if err := t.conversations().Put(turn.Conversation, earlier); err != nil {
				return "", err
			}
		}
		err = t.queue().Put(id, job{Turn: turn, Queued: time.Now()})
	}
	return "passed to the chief, whose reply comes to the inbox", err
}

// Answer takes the queued turns in order. At the cap or a pause they stay queued.
func (t Talker) Answer(ctx context.Context) (r vault.Report) {
	if t.Queued() == 0 {
		return r
	}
	unlock, got := t.queue().TryLock("worker")
	defer unlock()
	if !got {
		return r
	}
	ids, jobs := t.queue().Names(), map[string]job{}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		j, found, err := t.queue().Get(id)
		r.Fail(err)
		jobs[id] = j
		return !found
	})
	slices.SortStableFunc(ids, func(a, b string) int { return jobs[a].Queued.Compare(jobs[b].Queued) })
	for _, id := range ids {
		if err := t.answer(ctx, &r, id, jobs[id]); err != nil {
			if !errors.Is(err, model.ErrCap) { // that has its ask
				r.Fail(err)
			}
			break
		}
	}
	return r
}

func (t Talker) answer(ctx context.Context, r *vault.Report, id string, j job) error {
	if j.Ask == nil && j.Tries == 2 {
		j.Ask = &reply{Text: "It was cut short twice, by the token cap or because chief stopped. `chief log` shows anything that it left.", Failed: true}
	}
	if j.Ask == nil {
		if err := t.Model.CheckCap(); err != nil {
			return err
		}
		j.Tries++
		if err := t.queue().Put(id, j); err != nil {
			return err
		}
		said, err := t.Say(ctx, j.Turn)
		if errors.Is(err, model.ErrCap) || errors.Is(err, model.ErrPaused) && j.Via == "" || ctx.Err() != nil && err != nil {
			return err
		}
		if j.Ask = (&reply{Text: said.Text, Source: said.Source, Quotes: said.Quotes}); said.Text == "" {
			r.Fail(err)
			j.Ask = &reply{Text: err.Error(), Failed: true}
		}
		for _, c := range said.Changes {
			r.Add(c, nil)
			j.Ask.Saved = append(j.Ask.Saved, fmt.Sprintf("%s (change %s)", c.Summary, c.ID))
			if c.Private {
				j.Ask.Quotes = append(j.Ask.Quotes, c.Paths()...)
			}
		}
		if err := t.queue().Put(id, j); err != nil {
			return err
		}
	}
	if j.Via != "" && !j.Ask.Failed {
		text := j.Ask.Text
		if len(j.Ask.Saved) > 0 {
			text += "\n\n**Saved:** " + markdown.EscapeAll(strings.Join(j.Ask.Saved, "; "))
		}
		if err := t.Send(j.Via, "said "+id, text, j.Ask.Source); !errors.Is(err, ErrNoChat) {
			if err == nil {
				err = t.queue().Remove(id)
			}
			return err
		}
	}
	if j.Via != "" && j.Ask.Failed { // its ask may have to queue
		_ = t.Send(j.Via, "failed "+id, "That got no answer: "+markdown.EscapeAll(markdown.Clip(j.Ask.Text, 300)), "")
	}
	ask := j.ask(id)
	if j.Ask.Failed {
		t.failed().Prune(time.Now().Add(-keepFor))
		if err := t.failed().Put(ask.Key, j.Turn); err != nil {
			return err
		}
	}
	change, err := t.Desk.FileOnce(ask, 1)
	if r.Add(change, nil); err != nil {
		return err
	}
	return t.queue().Remove(id)
}

func (j job) ask(id string) desk.Ask {
	said := markdown.OneLine(redact.All(j.Skill + " " + j.Text))
	ask := desk.Ask{
		Type: Type, From: vault.Chief, Source: j.Ask.Source, Subject: j.Conversation, Key: desk.Occurrence(Type, id, j.Queued.Format(time.RFC3339Nano)),
		Question: "Re: " + markdown.Clip(said, 80), Quote: markdown.Clip(j.Ask.Text, desk.MaxQuote),
		Options: []desk.Option{{Label: "Done", Sends: "done"}}, Quotes: j.Ask.Quotes,
	}
	if len(j.Ask.Saved) > 0 {
		ask.Facts = []desk.Fact{{Label: "Saved", Text: markdown.Clip(strings.Join(j.Ask.Saved, "; "), desk.MaxLine)}}
	}
	if j.Tries > 1 {
		ask.Facts = append(ask.Facts, desk.Fact{Label: "Note", Text: "This ran twice, as the first run was cut short."})
	}
	if j.Ask.Failed {
		ask.Question, ask.Quote = "Your message got no answer. Try again?", ""
		ask.Facts = []desk.Fact{{Label: "You wrote", Text: markdown.Clip(said, 300)}, {Label: "Why", Text: markdown.Clip(j.Ask.Text, 500)}}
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
				turn, turn.Text = earlier, strings.TrimSpace(earlier.Text+"\n"+answer.Reply)
			} else if answer.Reply == "" {
				return "closed", nil
			}
			return t.Queue(n.ID, turn)
		},
		Moot: func(n desk.Note) string {
			if t.Vault.Now().Sub(n.Created) > replyKept && t.Desk.Untouched(n) && n.Quote != "" {
				return "it needed no answer"
			}
			return ""
		},
	}
}
