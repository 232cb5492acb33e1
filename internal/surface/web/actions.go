package web

import (
	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/talk"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// actor is the user's name in the log, when they act from here.
const actor = "user on the web"

func (s *server) answer(r *http.Request) (string, error) {
	n, err := s.Desk.Find(r.PostFormValue("id"))
	if err != nil {
		return "", err
	} else if !n.Status.Closed() && n.Revision() != r.PostFormValue("revision") {
		return "", errors.New("the question has changed; look again")
	}
	answer := desk.Answer{Reply: strings.TrimSpace(r.PostFormValue("reply"))}
	for _, value := range slices.Compact(slices.Sorted(slices.Values(r.PostForm["option"]))) {
		box, err := strconv.Atoi(value)
		if err != nil {
			return "", fmt.Errorf("%q is not an option", value)
		}
		if answer.Option == 0 {
			answer.Option = box
		} else {
			answer.More = append(answer.More, box)
		}
	}
	if answer.Empty() {
		return "", errors.New("choose an option or type a reply")
	}
	if n, _, err = s.Clerk.Answer(context.Background(), actor, n.ID, answer); n.Status == desk.Delivered {
		return "Delivered: " + n.Receipt, err
	}
	return "Answered. It is on its way to " + n.Host + ".", err
}

func (s *server) snooze(r *http.Request) (string, error) {
	until, err := dates.ParseTime(r.PostFormValue("until"), s.Vault.Now())
	if err == nil {
		_, _, err = s.Clerk.Snooze(actor, r.PostFormValue("id"), until)
	}
	return "Snoozed until " + until.Format("Mon 2 Jan 15:04") + ".", err
}

func (s *server) capture(r *http.Request) (string, error) {
	text := strings.TrimSpace(strings.ReplaceAll(r.PostFormValue("text"), "\r\n", "\n"))
	// The same form sent twice is one message.
	id := vault.Sum(r.PostFormValue("once") + r.PostFormValue("to") + text)
	switch to, isTerminal := strings.CutPrefix(r.PostFormValue("to"), "terminal "); {
	case text == "":
		return "", errors.New("type something first")
	case isTerminal:
		return s.Tell(id, to, text)
	case to == "chief":
		_, err := s.Talker.Queue(id, talk.Turn{Text: text})
		return "Sent. The reply comes to this inbox.", err
	}
	t, change, err := s.Memory.AddTask(actor, text, "", memory.Inbox)
	if !change.Made() {
		return "Already there: " + t.Text, err
	}
	return "Added: " + t.Text, err
}

func (s *server) undo(r *http.Request) (string, error) {
	change, err := s.Vault.Undo(actor, r.PostFormValue("id"))
	if desk.Reopens(change) {
		return desk.AnswerStands, err
	}
	return strings.Replace(change.Summary, "Undo:", "Undone:", 1), err
}

func (s *server) pulse(r *http.Request) (string, error) {
	p, report := s.Fleet.Pulse(r.Context(), actor)
	return fmt.Sprintf("Terminals that need you: %d.", len(p.Asks)), errors.Join(report.Problems...)
}
