package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/talk"
	"chief/internal/operation"
)

// actor is the user's name in the log, when they act from here.
const actor = "user on the web"

func (s *server) user() *operation.Caller { return s.Operations.For(memory.Author{Actor: actor}) }

// unhurried is the context of an action that must finish even if the phone goes to sleep.
func unhurried(r *http.Request) context.Context { return context.WithoutCancel(r.Context()) }

func (s *server) answer(r *http.Request) (string, error) {
	n, err := s.Desk.Find(r.PostFormValue("id"))
	if err != nil {
		return "", err
	}
	if !n.Status.Closed() && n.Revision() != r.PostFormValue("revision") {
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
	n, _, err = operation.Answer.Run(unhurried(r), s.user(), operation.GivenAnswer{ID: n.ID, Answer: answer})
	if n.Status == desk.Delivered {
		return "Delivered: " + n.Receipt, err
	}
	return "Answered. It is on its way to " + n.Host + ".", err
}

func (s *server) snooze(r *http.Request) (string, error) {
	delay := operation.Delay{ID: r.PostFormValue("id"), Until: r.PostFormValue("until")}
	n, _, err := operation.Snooze.Run(r.Context(), s.user(), delay)
	return "Snoozed until " + n.Until.Format("Mon 2 Jan 15:04") + ".", err
}

func (s *server) capture(r *http.Request) (string, error) {
	text := strings.TrimSpace(strings.ReplaceAll(r.PostFormValue("text"), "\r\n", "\n"))
	// The same form sent twice is one message.
	id := vault.Sum(r.PostFormValue("once") + r.PostFormValue("to") + text)
	switch to, isTerminal := strings.CutPrefix(r.PostFormValue("to"), "terminal "); {
	case text == "":
		return "", errors.New("type something first")
	case isTerminal:
		receipt, _, err := operation.Tell.Run(unhurried(r), s.user(), operation.UserWords{ID: id, To: to, Text: text})
		return receipt, err
	case to == "chief":
		_, err := s.Talker.Queue(id, talk.Turn{Text: text})
		return "Sent. The reply comes to this inbox.", err
	}
	t, change, err := operation.AddTask.Run(r.Context(), s.user(), operation.NewTask{Text: text})
	if !change.Made() {
		return "Already there: " + t.Text, err
	}
	return "Added: " + t.Text, err
}

func (s *server) undo(r *http.Request) (string, error) {
	_, change, err := operation.Undo.Run(r.Context(), s.user(), r.PostFormValue("id"))
	if desk.Reopens(change) {
		return desk.AnswerStands, err
	}
	return "Undone: " + change.Item, err
}

func (s *server) pulse(r *http.Request) (string, error) {
	p, _, err := operation.TakePulse.Run(r.Context(), s.user(), operation.None{})
	return fmt.Sprintf("Terminals that need you: %d.", len(p.Asks)), errors.Join(append(p.Problems, err)...)
}
