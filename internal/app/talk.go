package app

import (
	"slices"

	"chief/internal/duty/meter"
	"chief/internal/duty/skill"
	"chief/internal/duty/talk"
	"chief/internal/operation"
)

func (a *App) newSkills() skill.Library {
	return skill.Library{Vault: a.Vault, Tools: operation.ToolNames, IsTool: a.isTool, Facts: a.Operations.Facts()}
}

func (a *App) newTalker(models meter.Meter) talk.Talker {
	return talk.Talker{
		Vault:   a.Vault,
		Desk:    a.Desk,
		Model:   models,
		Ready:   a.HasModel,
		Tools:   a.toolsFor,
		Open:    a.openSkill,
		Context: func() string { return a.Context(a.Vault.Dir, nil).Text },
		Send:    a.sayInChat,
	}
}

func (a *App) queueMessage(id, text string) (string, error) {
	return a.Talker.Queue(id, talk.Turn{Text: text})
}

func (a *App) openSkill(name, args string) (talk.Opening, error) {
	s, err := a.Operations.Skills.Find(name)
	if err != nil {
		return talk.Opening{}, err
	}
	prompt, source := a.Operations.Skills.Prompt(s, args)
	return talk.Opening{Skill: s.Name, Tools: s.Tools, Model: s.Model, Prompt: prompt, Source: source}, nil
}

func (a *App) toolsFor(actor string, turn talk.Turn) talk.Tools {
	run := a.Operations.NewRun(actor)
	run.Granted = slices.Contains(a.Machine.Grants.Skills, turn.Skill)
	run.Confirm = turn.Confirm
	if turn.Actor+turn.Skill+turn.Source == "" {
		run.Words = turn.Text
	}
	return run
}
