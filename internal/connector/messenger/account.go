package messenger

import "chief/internal/connector/secret"

// Account is a chat's table in the machine's config.
type Account interface {
	Transport() Transport
	// Pairing has no Owner until the chat is connected.
	Pairing() Pairing
	SetPairing(Pairing)
	// UseOnRunner fits the account to a host that only ticks, and gets its token from a variable.
	UseOnRunner(token func() secret.Ref)
}

// Pairing is the one user whom a chat obeys.
type Pairing struct {
	Owner string
	// Bot is set where message ids start again with each new bot.
	Bot string
}
