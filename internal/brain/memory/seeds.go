package memory

import "chief/internal/brain/dates"

// SeedWeek is the first text of the note with a week's goals.
func SeedWeek(day dates.Day) string { return "# Goals for " + day.Week() + "\n" }

// The first text of each note with a fixed role. Hints are comments, so they
// are never read as content.
const (
	SeedGoals = `# Goals

%% One goal a line. Each week's goals have their own note in the weekly folder. %%

## North star

## This year

## This quarter
`
	SeedContext = `# Context

%% One thread a line, written as: - Name — status %%

## In Flight

## Blocked / Waiting

## Needs Attention
`
	SeedPreferences = `# Preferences

%% How you want things done, and corrections. Every agent session reads these. %%
`
	SeedDecisions = `# Decisions

%% A heading for each decision, with its date, reasons and alternatives. %%
`
	SeedTodos = `# Todos

## Inbox

## Active

## Soon

## Parked

## Done
`
	SeedSelf = `# About me

%% Your role, your company and how you work. Every agent session reads this. %%
`
	SeedProducts = `# Products

%% What you are building, and for whom. %%
`
)
