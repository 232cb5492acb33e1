package meeting

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/connector/model"
)

type failingModel func() error

func (m failingModel) Run(context.Context, model.Request) (model.Result, error) {
	return model.Result{}, m()
}

func TestFreshClonesKeepToASummarysTries(t *testing.T) {
	first := vaulttest.New(t)
	first.Put("talk.md", "Dana: I will send the deck.")
	failure := model.ErrCap
	var minutes []int
	cloneAt := func(minute int) Processor {
		v := vaulttest.At(t, first.Dir, "cloud")
		v.Pass(time.Duration(minute) * time.Minute)
		ix := index.New(v.Vault, t.TempDir())
		t.Cleanup(func() { _ = ix.Close() })
		return Processor{
			Memory: memory.Memory{Vault: v.Vault, Index: ix},
			Desk:   desk.New(v.Vault),
			Model: failingModel(func() error {
				minutes = append(minutes, minute)
				return failure
			}),
		}
	}
	vaulttest.Check(t, cloneAt(0).save(Meeting{ID: "t1", Status: Waiting, Transcript: "talk.md", Date: first.Today()}))
	cloneAt(1).Summarise(t.Context(), false)
	failure = errors.New("the login has expired")
	for minute := 5; minute < 50; minute += 5 {
		cloneAt(minute).Summarise(t.Context(), false)
	}
	last := cloneAt(50)
	last.Summarise(t.Context(), true)
	m, err := last.Find("t1")
	vaulttest.Check(t, err)
	open, err := last.Desk.Open()
	vaulttest.Check(t, err)
	if !slices.Equal(minutes, []int{1, 5, 15, 25, 50}) || m.Status != Failed || len(open) != 1 {
		t.Errorf("tried at %v, with %d asks; the meeting is %+v", minutes, len(open), m)
	}
}
