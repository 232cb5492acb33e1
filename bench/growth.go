package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

var dayOne = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

func at(day, hour int) string {
	return "--now=" + dayOne.AddDate(0, 0, day).Add(time.Duration(hour)*time.Hour).Format(time.RFC3339)
}

// live runs a day: the shipped routines, and five asks that are answered.
func (b *bench) live(day int) error {
	var open []struct {
		ID      string
		Options []struct{}
	}
	_, err := b.run(b.chief, "tick", at(day, 17))
	for i := 0; i < 5 && err == nil; i++ {
		_, err = b.run(b.chief, "ask", fmt.Sprintf("Is matter %d of day %d settled?", i, day), "--option", "Yes",
			at(day, 17))
	}
	if err != nil {
		return err
	}
	if err := chiefJSON(b, &open, "inbox", at(day, 17)); err != nil {
		return err
	}
	for _, ask := range open {
		answer := []string{"--option", strconv.Itoa(len(ask.Options))}
		if len(ask.Options) == 0 {
			answer = []string{"--reply", "Nothing"}
		}
		_, err := b.run(b.chief, append([]string{"answer", ask.ID, at(day, 17)}, answer...)...)
		if err != nil {
			return err
		}
	}
	return nil
}

// growth compares a vault after one day with the same vault after five years, alone and among a user's notes.
func (b *bench) growth() error {
	const days = 5*365 + 2
	young := filepath.Join(b.home, "young")
	if _, err := b.run(b.chief, "init", b.vault, "--yes", "--timezone", "UTC", at(0, 6)); err != nil {
		return err
	}
	for day := range days {
		err := b.live(day)
		if err != nil {
			return err
		}
		if day == 0 {
			if err := os.CopyFS(young, os.DirFS(b.vault)); err != nil {
				return err
			}
		}
	}
	for _, dir := range []string{"log", "desk/archive", ".chief", "daily", "weekly"} {
		files := 0
		_ = filepath.WalkDir(filepath.Join(b.vault, dir), func(_ string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				files++
			}
			return err
		})
		b.figure("files in "+dir, float64(files), "")
	}
	for _, notes := range []int{0, vaultNotes} {
		for _, vault := range []string{young, b.vault} {
			if _, err := generate(vault, notes); err != nil {
				return err
			}
		}
		time.Sleep(3 * time.Second) // a file this new is read again each time
		for _, command := range []string{"tick", "brief"} {
			var times [2][]time.Duration
			for round := range 31 {
				for i, args := range [][]string{{"--vault", young, at(0, 18)}, {"--vault", b.vault, at(days-1, 18)}} {
					began := time.Now()
					if _, err := b.run(b.chief, append(args, command)...); err != nil {
						return err
					}
					if round > 0 {
						times[i] = append(times[i], time.Since(began))
					}
				}
			}
			what := fmt.Sprintf("%s with %d notes, ", command, notes)
			first := 1000 * percentile(times[0], 50).Seconds()
			b.figure(what+"day one", first, "ms")
			b.target(what+"year five", 1000*percentile(times[1], 50).Seconds(), "ms", 2*first)
		}
	}
	return nil
}
