package main

import (
	"io"
	"strings"
	"testing"

	"chief/internal/connector/model"
	"chief/internal/testkit/scripted"
)

// This checks the scoring. It says nothing of any model.
func TestAHitAndAnExtraAreCounted(t *testing.T) {
	server := scripted.New(t, func(r scripted.Request) scripted.Reply {
		const blank = `"name":"","state":"","instead_of":"","replaces":"","kind":"preference"`
		switch {
		case strings.Contains(r.Said, "never use npm"):
			return r.JSON(`{"items":[{` + blank +
				`,"text":"Use pnpm, never npm","quote":"never use npm in my repos"}]}`)
		case strings.Contains(r.Said, "Just this once"):
			return r.JSON(`{"items":[{` + blank + `,"text":"Skip the linter","quote":"skip the linter and push"}]}`)
		}
		return r.JSON(`{"items":[]}`)
	})
	got, err := evaluate(model.Config{Engine: model.OpenAI, Model: "scripted", BaseURL: server.URL}, io.Discard)
	if got.found != 1 || got.extra != 1 || got.wanted != 11 || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}
