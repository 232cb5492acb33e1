package operation

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/duty/fleet"
)

// ListTerminals lists the coding agents in the user's terminals, along with any that could not be listed.
var ListTerminals = query("terminals", func(ctx context.Context, c *Caller, _ None) ([]fleet.Terminal, error) {
	return c.Fleet.List(ctx)
})

// describeTerminals is ListTerminals with each one's age, which needs the clock.
var describeTerminals = query("terminals", func(ctx context.Context, c *Caller, _ None) (string, error) {
	all, err := ListTerminals.Get(ctx, c, None{})
	line := func(t fleet.Terminal) string {
		return fmt.Sprintf("%s (%s; project %q): %s for %s", t.Name, t.Role, t.Project, t.State, t.Age(c.Vault.Now()))
	}
	return listOf("None.", line)(all), err
})

func terminalsTool() Tool {
	return offer(describeTerminals, "List the coding agents in the user's terminals.", asIs)
}

// Message is words for a terminal on this machine, from someone whom the chain of command binds.
type Message struct {
	From     fleet.Caller
	To, Text string
}

// SendMessage gives words to a terminal, now or once it has stopped working. It returns a receipt.
var SendMessage = Op[Message, string]{
	Name: "message", Effect: ActsOutside, Approval: Always,
	Check: func(ctx context.Context, c *Caller, in Message) error {
		_, err := c.Fleet.CheckReach(ctx, in.To)
		return err
	},
	Describe: func(c *Caller, in Message) Sentence {
		name, _ := c.Fleet.CheckReach(context.Background(), in.To) // it has been checked
		sentence := says("Send this to %s", cmp.Or(name, in.To))
		sentence.Detail = in.Text
		return sentence
	},
	Do: func(ctx context.Context, c *Caller, in Message) (string, vault.Change, error) {
		receipt, err := c.Fleet.Send(ctx, in.From, vault.NewID(10), in.To, in.Text)
		return receipt, vault.Change{}, err
	},
}

type messageArgs struct {
	To   string `json:"to"`
	Text string `json:"text"`
}

func messageTool() Tool {
	const description = "Propose a message to a Director or standalone terminal. It waits for the user's approval."
	return defineTool("message", description, func(a messageArgs) (call, error) {
		return bind(SendMessage, Message{fleet.Caller{Chief: true}, a.To, a.Text}, asIs), nil
	})
}

// UserWords are for a terminal on any machine. The same id twice is one message.
type UserWords struct{ ID, To, Text string }

// Tell gives the user's words to a terminal, here or on the machine that has it. It returns a receipt.
var Tell = Op[UserWords, string]{
	Name: "tell", Effect: ActsOutside, Approval: Always,
	Describe: func(_ *Caller, in UserWords) Sentence { return says("Tell %s: %s", in.To, in.Text) },
	Do: func(_ context.Context, c *Caller, in UserWords) (string, vault.Change, error) {
		host := cmp.Or(c.Clerk.HostOf(in.To), c.Vault.Host)
		if host == c.Vault.Host {
			receipt, err := c.Fleet.Message(in.ID, desk.DMMessage, desk.Note{Ask: desk.Ask{To: in.To}, Body: in.Text})
			return receipt, vault.Change{}, err
		}
		if redact.Keys(in.Text) != in.Text {
			why := "it holds a key, and would reach " + host + " through your synced notes. Type it at that terminal"
			return "", vault.Change{}, desk.Refusal(why)
		}
		change, err := c.Vault.Change(vault.User, func(tx *vault.Tx) error { return leaveMessage(c.Vault, tx, in) })
		return "left for " + host + ", which has that terminal", change, err
	},
}

func leaveMessage(v *vault.Vault, tx *vault.Tx, in UserWords) error {
	tx.Summary = "Leave a message for " + in.To
	tx.Key = "tell " + in.ID
	earlier, err := v.ChangeByKey(tx.Key, v.Now())
	if earlier.Made() || err != nil {
		return err
	}
	head := markdown.Frontmatter(markdown.Prop("type", desk.DMMessage), markdown.Prop("to", in.To))
	return tx.Create(path.Join(v.Layout.Outbox(), "Message "+in.ID+".md"), head+in.Text+"\n")
}

// TakenPulse is an overview of the terminals, with what went wrong in taking it.
type TakenPulse struct {
	fleet.Pulse
	Problems []error `json:"-"`
}

// TakePulse writes an overview of the terminals, and an ask for each that needs the user.
var TakePulse = Op[None, TakenPulse]{
	Name: "pulse", Effect: ChangesVault, Approval: Never,
	Check:    func(context.Context, *Caller, None) error { return nil }, // it never waits
	Describe: func(*Caller, None) Sentence { return says("Take the fleet's pulse") },
	Do: func(ctx context.Context, c *Caller, _ None) (TakenPulse, vault.Change, error) {
		pulse, report := c.Fleet.Pulse(ctx, c.Actor)
		return TakenPulse{pulse, report.Problems}, vault.Change{}, nil
	},
}
