package desk

import "chief/internal/brain/markdown"

// The types of message that the user can start.
const (
	Pulse     = "pulse"
	DMMessage = "dm-message"
	Feedback  = "feedback"
	Kill      = "kill"
)

// Template is a note in the create folder.
type Template struct{ Name, Text string }

// Templates returns one for each type of message. Their help is a property, so
// that everything in the body is the user's own words.
func Templates() []Template {
	template := func(kind, to, help string) Template {
		front := markdown.Frontmatter(markdown.Prop("type", kind), markdown.Prop("help", help))
		return Template{kind + ".md", front[:len(front)-len("---\n")] + to + "---\n\n"}
	}
	return []Template{
		template(Pulse, "", "Move this note to the outbox to ask which terminals need you."),
		template(DMMessage, "to:\n", "Name a terminal in to. Type your message below. Move this note to the outbox."),
		template(Feedback, "", "Type below what to do differently. Move this note to the outbox."),
		template(Kill, "to:\n",
			"Move this note to the outbox to pause the chief, or name a terminal in to and stop its agent."),
	}
}
