package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
	"chief/internal/connector/slack"
	"chief/internal/connector/telegram"
	"chief/internal/duty/chat"
	"chief/internal/duty/routine"
	"chief/internal/duty/supervisor"
	"chief/internal/duty/talk"
)

// The chats' names.
const (
	Telegram = "telegram"
	Slack    = "slack"
)

func (a *App) wireChats() {
	a.Chats = map[string]*chat.Chat{}
	if c := a.Machine.Telegram; c.Owner != 0 {
		a.addChat(Telegram, strconv.FormatInt(c.Owner, 10), c.Bot, &telegram.Bot{Config: c})
	}
	if c := a.Machine.Slack; c.Owner != "" {
		a.addChat(Slack, c.Owner, "", &slack.App{Config: c})
	}
	a.Talker.Send = func(via, key, text, source string) error {
		if a.Chats[via] == nil {
			return talk.ErrNoChat
		}
		return a.Chats[via].Say(key, text, source)
	}
}

func (a *App) addChat(name, owner, bot string, t messenger.Transport) *chat.Chat {
	c := &chat.Chat{Name: name, Owner: owner, Account: name + "-" + vault.Sum(owner + bot)[:4], Transport: t, Services: chat.Services{
		Memory: a.Memory, Desk: a.Desk, Clerk: a.Clerk, Operations: a.client(), Quiet: a.quiet, Converse: a.converse, Forget: a.Talker.Forget,
	}}
	a.Chats[name], a.Clerk.Handlers[chat.DownAsk+name] = c, c.DownHandler()
	return c
}

func (a *App) converse(via string, s chat.Said) (waits string, err error) {
	switch {
	case a.HasModel() != nil:
		return "", desk.Refusal("No model is set up")
	case a.Clerk.Paused():
		waits = "I am paused, so this waits. Send `resume`."
	case a.Meter.CheckCap() != nil:
		waits = "Today's token cap is reached, so this waits. An ask in the inbox can raise it."
	}
	if waits != "" && Stateless() { // such a host keeps no queue
		return "", desk.Refusal("I am paused or at the token cap")
	}
	_, err = a.Talker.Queue(s.ID, talk.Turn{Conversation: via, Via: via, Text: s.Text, About: s.About, Source: s.Source})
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
			if Stateless() {
				r.Fail(c.Shelve())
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

// Pairing shows the user the bot's name, and the code to send it.
type Pairing func(bot, code string)

func pair(ctx context.Context, t messenger.Transport, show Pairing) (bot string, p chat.Paired, err error) {
	if bot, err = t.Name(ctx); err != nil {
		return "", p, fmt.Errorf("%w; check the token", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	code := vault.NewID(8)
	show(bot, code)
	p, err = chat.Pair(ctx, t, code)
	return bot, p, err
}

// idle checks that no daemon would take the code for itself.
func (a *App) idle(name string) error {
	if c := a.Chats[name]; c != nil && c.Listening() {
		return fmt.Errorf("the daemon is listening to %s; run `chief disconnect %[1]s` first", name)
	}
	return nil
}

// ConnectTelegram pairs the owner, sends a test message and saves the bot.
func (a *App) ConnectTelegram(ctx context.Context, c telegram.Config, show Pairing) error {
	if err := a.idle(Telegram); err != nil {
		return err
	}
	bot, p, err := pair(ctx, &telegram.Bot{Config: c}, show)
	if err == nil {
		c.Bot = bot
		c.Owner, _ = strconv.ParseInt(p.User, 10, 64) // the transport wrote it
		err = a.addChat(Telegram, p.User, bot, &telegram.Bot{Config: c}).Welcome(ctx, p)
	}
	return saveTested(a, err, c, Telegram)
}

// ConnectSlack pairs the owner, sends a test message and saves the app.
func (a *App) ConnectSlack(ctx context.Context, c slack.Config, show Pairing) error {
	if err := a.idle(Slack); err != nil {
		return err
	}
	_, p, err := pair(ctx, &slack.App{Config: c}, show)
	if c.Owner = p.User; err == nil {
		err = a.addChat(Slack, c.Owner, "", &slack.App{Config: c}).Welcome(ctx, p)
	}
	return saveTested(a, err, c, Slack)
}

func (a *App) chatChecks(ctx context.Context) (checks []Check) {
	for _, name := range slices.Sorted(maps.Keys(a.Chats)) {
		bot, err := a.Chats[name].Transport.Name(ctx)
		if h := a.Chats[name].Health(); err == nil && h.Error != "" {
			err = errors.New(h.Error)
		}
		checks = append(checks, checked(name, bot+" answers", err, "an outage passes by itself; otherwise check its token, and that no other program uses the same bot"))
	}
	return checks
}
