package git

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/connector/conffile"
)

// Ignored returns the paths that an ignore rule matches, the user's global ones included. A file
// that was committed before its rule was written counts too.
func (r Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	r.magic = true
	// After "./", a name that starts with a colon is only a name.
	input := "./" + strings.Join(paths, "\x00./") + "\x00"
	out, err := r.run(ctx, input, "check-ignore", "--no-index", "-z", "--stdin")
	const noneIgnored = 1
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.ExitCode() == noneIgnored {
		return nil, nil
	}
	var ignored []string
	for _, p := range fields(out) {
		ignored = append(ignored, strings.TrimPrefix(p, "./"))
	}
	return ignored, err
}

// Match is a file or folder that git does not track, and the rule that has it ignored.
type Match struct{ Path, Rule string }

// Matches lists what the ignore rules match themselves. What is inside a matched folder is not listed.
func (r Repo) Matches(ctx context.Context) ([]Match, error) {
	status, err := r.run(ctx, "", "status", "--porcelain", "-z", "--no-renames", "--ignored=matching",
		"--untracked-files=normal", "--ignore-submodules")
	if err != nil {
		return nil, err
	}
	var input strings.Builder
	for _, entry := range fields(status) {
		if p, isIgnored := strings.CutPrefix(entry, "!! "); isIgnored {
			input.WriteString("./" + strings.TrimSuffix(p, "/") + "\x00")
		}
	}
	if input.Len() == 0 {
		return nil, nil
	}
	r.magic = true
	out, err := r.run(ctx, input.String(), "check-ignore", "--no-index", "--verbose", "-z", "--stdin")
	var matches []Match
	// Each entry is the rule's file, its line, the rule and the path.
	for entry := range slices.Chunk(fields(out), 4) {
		if len(entry) == 4 {
			matches = append(matches, Match{Path: strings.TrimPrefix(entry[3], "./"), Rule: entry[2]})
		}
	}
	return matches, err
}

// fields splits what git prints under -z.
func fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Exclude adds ignore rules that hold on this machine only, unless they are there.
func Exclude(gitDir string, rules ...string) error {
	return conffile.Update(filepath.Join(gitDir, "info/exclude"), func(text string) (string, error) {
		present := strings.Split(text, "\n")
		for _, rule := range rules {
			if slices.Contains(present, rule) {
				continue
			}
			if text != "" && !strings.HasSuffix(text, "\n") {
				text += "\n"
			}
			text += rule + "\n"
		}
		return text, nil
	})
}
