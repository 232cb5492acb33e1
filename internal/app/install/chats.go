package install

import (
	"context"
	"fmt"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
	"chief/internal/duty/chat"
)

// Pairing shows the user the bot's name, and the code to send it.
type Pairing func(bot, code string)

// ConnectChat pairs the owner, sends a test message and saves the account.
func (in Installer) ConnectChat(ctx context.Context, name string, account messenger.Account, show Pairing) error {
	// A daemon would take the code for itself.
	if c := in.app.Chats[name]; c != nil && c.Listening() {
		return fmt.Errorf("the daemon is listening to %s; run `chief disconnect %[1]s` first", name)
	}
	return saveTested(in, in.pair(ctx, name, account, show), account, name)
}

func (in Installer) pair(ctx context.Context, name string, account messenger.Account, show Pairing) error {
	transport := account.Transport()
	bot, err := transport.Name(ctx)
	if err != nil {
		return fmt.Errorf("%w; check the token", err)
	}
	waiting, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	code := vault.NewID(8)
	show(bot, code)
	paired, err := chat.Pair(waiting, transport, code)
	if err != nil {
		return err
	}
	account.SetPairing(messenger.Pairing{Owner: paired.User, Bot: bot})
	return in.app.NewChat(name, account).Welcome(ctx, paired)
}
