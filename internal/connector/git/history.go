package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Revision is what one commit did to a file. A version that is absent has the id "".
type Revision struct {
	Path          string
	Before, After string
	Time          time.Time
}

// Revisions lists what some commits did to files, newest first. The arguments choose the commits, as in git log.
func (r Repo) Revisions(ctx context.Context, commits ...string) ([]Revision, error) {
	args := []string{"log", "--raw", "-z", "--no-abbrev", "--no-renames", "--root", "--diff-merges=first-parent",
		"--no-show-signature", "--format=%ct"}
	out, err := r.run(ctx, "", append(args, commits...)...)
	var all []Revision
	var when time.Time
	parts := fields(out)
	for i := 0; i < len(parts); i++ {
		about := strings.Fields(parts[i])
		if len(about) == 1 {
			seconds, _ := strconv.ParseInt(about[0], 10, 64) // git wrote it
			when = time.Unix(seconds, 0)
		} else if len(about) == 5 && i+1 < len(parts) {
			i++
			all = append(all, Revision{parts[i], presentID(about[2]), presentID(about[3]), when})
		}
	}
	return all, err
}

func presentID(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// IDOnDisk returns the id that a file would have if it were committed now, or "".
func (r Repo) IDOnDisk(ctx context.Context, path string) string {
	id, _ := r.line(ctx, "hash-object", "--", path)
	return id
}

// Committed returns a file's text in the last commit, or "" if that lacks it.
func (r Repo) Committed(ctx context.Context, path string) string {
	text, _ := r.Read(ctx, File{ID: "HEAD:" + path})
	return text
}

// Addition is the lines that one commit added to one file.
type Addition struct{ Commit, Path, Text string }

// Additions lists the text that the history up to a commit added to some folders, oldest first.
func (r Repo) Additions(ctx context.Context, commit string, folders []string) ([]Addition, error) {
	args := []string{"log", "--reverse", "--patch", "--unified=0", "--root", "--no-renames", "--no-color",
		"--no-ext-diff",
		"--no-textconv", "--no-show-signature", "--no-prefix", "--full-history", "--format=commit %H", commit, "--"}
	out, err := r.run(ctx, "", append(args, folders...)...)
	var all []Addition
	var current Addition
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			current.Text = text.String()
			all = append(all, current)
			text.Reset()
		}
	}
	inHeader := false
	for line := range strings.Lines(out) {
		switch {
		case strings.HasPrefix(line, "commit "):
			flush()
			current.Commit = strings.TrimSpace(line[len("commit "):])
		case strings.HasPrefix(line, "diff --git "):
			flush()
			inHeader = true
		case inHeader && strings.HasPrefix(line, "+++ "):
			current.Path = unquoted(strings.TrimRight(line[len("+++ "):], "\t\n"))
			inHeader = false
		case !inHeader && strings.HasPrefix(line, "+"):
			text.WriteString(line[1:])
		}
	}
	flush()
	return all, err
}

func unquoted(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}

// FirstWith returns the oldest commit, up to the given one, that has a file.
func (r Repo) FirstWith(ctx context.Context, commit, path string) string {
	out, _ := r.line(ctx, "rev-list", "--reverse", commit, "--", path)
	first, _, _ := strings.Cut(out, "\n")
	return first
}

// FirstHolding returns the oldest commit, up to the given one, that put a text in a file.
func (r Repo) FirstHolding(ctx context.Context, commit, path, text string) string {
	// The text may be a key, and any process can see another's arguments. Its start will do.
	const shown = 12
	start := text[:min(shown, len(text))]
	out, _ := r.line(ctx, "log", "--reverse", "--no-show-signature", "--format=%H", "-S"+start, commit, "--", path)
	first, _, _ := strings.Cut(out, "\n")
	return cmp.Or(first, commit)
}

// AllOwn reports whether chief made each of some commits. The argument chooses them, as in git log.
func (r Repo) AllOwn(ctx context.Context, commits string) bool {
	authors, err := r.line(ctx, "log", "--no-show-signature", "--format=%ae", commits, "--")
	isOthers := func(author string) bool { return author != authorEmail }
	return err == nil && !slices.ContainsFunc(strings.Fields(authors), isOthers)
}

// LastPushed returns the newest commit before head, or head itself, that a remote is known to hold, or "".
// The caller may know of one more such commit.
func (r Repo) LastPushed(ctx context.Context, head, known string) (string, error) {
	tips, err := r.line(ctx, "for-each-ref", "--format=%(objectname)", "refs/remotes")
	if err != nil || head == "" {
		return "", err
	}
	if known != "" {
		tips += "\n" + r.Resolve(ctx, known+"^{commit}")
	}
	if strings.TrimSpace(tips) == "" {
		return "", ctx.Err()
	}
	base, _ := r.line(ctx, append([]string{"merge-base", head}, strings.Fields(tips)...)...) // they may share none
	return base, ctx.Err()
}

// takenBack is where the commits stay that Uncommit took off the branch. Chief never pushes it.
const takenBack = "refs/chief/taken-back/"

// Uncommit moves the branch back from head to a commit, or with "" to before the first. It touches no file.
func (r Repo) Uncommit(ctx context.Context, head, commit string) error {
	if err := r.do(ctx, "update-ref", takenBack+head, head); err != nil {
		return err
	}
	if commit != "" {
		return r.do(ctx, "reset", "--quiet", commit)
	}
	if err := r.do(ctx, "read-tree", "--empty"); err != nil {
		return err
	}
	return r.do(ctx, "update-ref", "-d", "HEAD")
}
