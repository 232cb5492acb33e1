package slack

import (
	"github.com/slack-go/slack"

	"chief/internal/connector/messenger"
)

// render gives a message as rich text, which Slack never parses for markup or mentions.
func render(m messenger.Message) slack.MsgOption {
	const notificationLength = 300
	blocks := []slack.Block{slack.NewRichTextBlock("", sections(m.Spans)...)}
	if len(m.Buttons) > 0 {
		blocks = append(blocks, buttons(m.Buttons))
	}
	text := []rune(m.Text())
	notification := string(text[:min(notificationLength, len(text))])
	return slack.MsgOptionCompose(
		slack.MsgOptionBlocks(blocks...),
		slack.MsgOptionText(notification, true),
		slack.MsgOptionParse(false),
		slack.MsgOptionLinkNames(false),
	)
}

// sections puts each run of spans in a section, plain or preformatted.
func sections(spans []messenger.Span) (all []slack.RichTextElement) {
	var run *[]slack.RichTextSectionElement
	var runIsBlock bool
	for _, span := range spans {
		if span.Text == "" {
			continue
		}
		isBlock := span.Style == messenger.Block
		switch {
		case run != nil && isBlock == runIsBlock:
		case isBlock:
			section := &slack.RichTextPreformatted{Type: slack.RTEPreformatted}
			all = append(all, section)
			run = &section.Elements
		default:
			section := slack.NewRichTextSection()
			all = append(all, section)
			run = &section.Elements
		}
		runIsBlock = isBlock
		*run = append(*run, slack.NewRichTextSectionTextElement(span.Text, textStyle(span.Style)))
	}
	return all
}

func textStyle(style messenger.Style) *slack.RichTextSectionTextStyle {
	switch style {
	case messenger.Bold:
		return &slack.RichTextSectionTextStyle{Bold: true}
	case messenger.Code:
		return &slack.RichTextSectionTextStyle{Code: true}
	}
	return nil
}

func buttons(all []messenger.Button) *slack.ActionBlock {
	var elements []slack.BlockElement
	for _, b := range all {
		label := &slack.TextBlockObject{Type: slack.PlainTextType, Text: b.Label}
		elements = append(elements, slack.NewButtonBlockElement(b.Data, b.Data, label))
	}
	return slack.NewActionBlock("", elements...)
}
