package chat

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/connector/messenger"
)

func numbers(text string) (all []int) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r == ',' || r == '.' || unicode.IsSpace(r)
	}) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 {
			return nil
		}
		all = append(all, n)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func (h handling) reply(to sent) (string, error) {
	n, err := h.Desk.Find(to.Ask)
	if err != nil {
		return "", err
	}
	answer := desk.Answer{Reply: h.Text}
	labelled := slices.IndexFunc(n.Options, func(o desk.Option) bool { return o.Label == strings.TrimSpace(h.Text) })
	if boxes := numbers(h.Text); to.Numbered && len(boxes) > 0 && len(n.Options) > 0 {
		answer = desk.Answer{Option: boxes[0], More: boxes[1:]}
	} else if labelled >= 0 && countsOptions(n) {
		answer = desk.Answer{Option: labelled + 1}
	}
	if slices.Max(append(answer.Boxes(), 0)) > len(n.Options) {
		return fmt.Sprintf("That question has %d options, so nothing was done.", len(n.Options)), nil
	}
	if n.Status.Closed() || n.Status == desk.Answered {
		if n.Answer == n.Text(answer) {
			return "", nil
		}
		if n.Answer == n.Text(answer.Masked()) {
			return "That question was already answered with a key. If this is another, it was not sent.", nil
		}
		return "That question has closed, so your reply was not sent. " + markdown.EscapeAll(outcome(n)), nil
	}
	if to.Revision != n.Revision() {
		return changed, nil
	}
	if markdown.Words(h.Text) == "later" && n.Type != desk.Pulse {
		return "", h.snooze(n)
	}
	return "", h.answer(n, answer)
}

const (
	changed = "That question has changed, so nothing was done. Look again."
	notDone = "Not done. It follows again below."
)

func (h handling) snooze(n desk.Note) error {
	change, err := h.Operations.Snooze(h.ctx, h.owner(), n.ID, "tomorrow")
	h.report.Add(change, nil)
	return err
}

func (h handling) answer(n desk.Note, answer desk.Answer) error {
	change, err := h.Operations.Answer(h.ctx, h.owner(), n.ID, answer)
	h.report.Add(change, nil)
	return err
}

// tap acts only on a button that still means what it showed.
func (h handling) tap(to sent) (string, error) {
	id, _, _ := strings.Cut(h.Tap, ":")
	n, err := h.Desk.Find(id)
	if stray, found := h.ledger.firstCopy(id, h.ReplyTo); err == nil && found {
		to = stray
		err = h.write(record{Sent: &stray})
	}
	chosen := slices.IndexFunc(buttons(n), func(b messenger.Button) bool { return b.Data == h.Tap })
	switch {
	case err != nil:
		return "", err
	case n.Status.Closed() || n.Status == desk.Answered:
		if chosen >= 0 && chosen < len(n.Options) && n.Options[chosen].Sends == n.Answer {
			return "", nil // a double tap
		}
		return "That question has closed, so nothing was done. " + markdown.EscapeAll(outcome(n)), nil
	case chosen < 0 || to.Closed || to.Again:
		return changed, nil
	case chosen == len(n.Options):
		return "", h.snooze(n)
	}
	err = h.answer(n, desk.Answer{Option: chosen + 1})
	if err == nil {
		return "", nil
	}
	return "", errors.New(errors.Join(err, h.disableButtons(n)).Error())
}

// disableButtons ends every copy of an ask whose tap failed. The outcome may be unknown, so a second
// tap that is already on its way must not act.
func (h handling) disableButtons(n desk.Note) error {
	l, err := h.Chat.ledger()
	for _, s := range l.showing() {
		if s.Ask != n.ID {
			continue
		}
		s.Again = true
		if h.close(h.ctx, n, s, notDone) != nil {
			err = errors.Join(err, h.write(record{Sent: &s})) // putAsks closes it
		}
	}
	return err
}
