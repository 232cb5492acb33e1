package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
	"chief/internal/duty/chat"
	"chief/internal/duty/clerk"
	"chief/internal/duty/routine"
	"chief/internal/duty/supervisor"
	"chief/internal/duty/talk"
)

func (a *App) converse(via string, s chat.Said) (waits string, err error) {
	switch {
	case a.HasModel() != nil:
		return "", desk.Refusal("No model is set up")
	case a.Operations.Clerk.Paused():
		waits = "I am paused, so this waits. Send `resume`."
	case a.Meter.CheckCap() != nil:
		waits = "Today's token cap is reached, so this waits. An ask in the inbox can raise it."
	}
	if waits != "" && config.Stateless() { // such a host keeps no queue
		return "", desk.Refusal("I am paused or at the token cap")
	}
	_, err = a.Talker.Queue(s.ID, talk.Turn{
		Conversation: via,
		Via:          via,
		Text:         s.Text,
		About:        s.About,
		Source:       s.Source,
	})
	return waits, err
}

func (a *App) chat(name string) (routine.Chat, error) {
	if a.Chats[name] == nil {
		return nil, fmt.Errorf("%s is not connected on %s; run `chief connect %[1]s` there", name, a.Machine.Host)
	}
	return a.Chats[name], nil
}

// chatDuties returns those that receive, which come early in a tick, and those that send, which come last.
func (a *App) chatDuties() (in, out []supervisor.Duty) {
	for _, name := range slices.Sorted(maps.Keys(a.Chats)) {
		c := a.Chats[name]
		in = append(in, supervisor.Duty{
			Name: name + " in", Every: time.Second, Applies: a.isHome, Stay: c.Listen, Pass: c.Handle, Once: c.Collect,
		})
		once := func(ctx context.Context) vault.Report {
			r := c.Send(ctx, a.isHome())
			if config.Stateless() {
				r.Fail(c.MoveUnsentToInbox())
			}
			return r
		}
		pass := func(ctx context.Context) vault.Report {
			return c.SendWhenDue(ctx, a.isHome())
		}
		out = append(out, supervisor.Duty{Name: name + " out", Every: time.Second, Once: once, Pass: pass})
	}
	return in, out
}

func (a *App) newChats(c *clerk.Clerk) map[string]*chat.Chat {
	chats := map[string]*chat.Chat{}
	for name, account := range a.Machine.Chats() {
		if account.Pairing().Owner != "" {
			chats[name] = a.newChat(c, name, account)
		}
	}
	return chats
}

// NewChat is for an account that has just been paired.
func (a *App) NewChat(name string, account messenger.Account) *chat.Chat {
	return a.newChat(a.Operations.Clerk, name, account)
}

func (a *App) newChat(c *clerk.Clerk, name string, account messenger.Account) *chat.Chat {
	pairing := account.Pairing()
	return &chat.Chat{
		Name:      name,
		Owner:     pairing.Owner,
		Account:   name + "-" + vault.Sum(pairing.Owner + pairing.Bot)[:4],
		Transport: account.Transport(),
		Services: chat.Services{
			Memory:     a.Memory,
			Desk:       a.Desk,
			Clerk:      c,
			Operations: a.client(),
			Quiet:      a.quiet,
			Converse:   a.converse,
			Forget:     a.forgetConversation,
		},
	}
}

func (a *App) forgetConversation(name string) error { return a.Talker.Forget(name) }

func (a *App) sayInChat(via, key, text, source string) error {
	if a.Chats[via] == nil {
		return talk.ErrNoChat
	}
	return a.Chats[via].Say(key, text, source)
}
