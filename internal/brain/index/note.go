package index

import (
	"errors"
	"io/fs"
	"slices"

	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// note is what reading a file gave.
type note struct {
	job
	gone     bool
	parsed   bool // false if the file is unchanged or unreadable; its rows then stay
	sum      string
	title    string
	names    []string
	tasks    []task.Task
	problems []*vault.Problem
}

func (ix *Index) read(j job) note {
	n := note{job: j, title: vault.Stem(j.path)}
	text, err := ix.v.Read(j.path)
	if err != nil {
		n.gone = errors.Is(err, fs.ErrNotExist)
		n.problems = []*vault.Problem{vault.AsProblem(j.path, err)}
		return n
	}
	if n.sum = vault.Sum(text); n.sum == j.known.sum {
		return n
	}
	n.parsed = true
	doc := markdown.Parse(text)
	props, err := doc.Properties()
	if err != nil {
		n.problems = append(n.problems, vault.AsProblem(j.path, err))
	}
	for _, name := range slices.Concat([]string{n.title}, props["aliases"], props["alias"], props["name"]) {
		n.names = append(n.names, markdown.Key(name))
	}
	if !vault.Within(j.path, ix.v.Layout.Folders.Desk) {
		var faults []markdown.SyntaxError
		n.tasks, faults = task.Parse(j.path, doc)
		for _, f := range faults {
			n.problems = append(n.problems, &vault.Problem{Path: j.path, Line: f.Line, What: f.What, Fix: "write the date as YYYY-MM-DD"})
		}
	}
	return n
}
