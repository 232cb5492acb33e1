package vault

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/markdown"
)

// ConfigFile marks a folder as a vault.
const ConfigFile = "chief.toml"

// Layout says where things are. The tags are the keys of chief.toml.
type Layout struct {
	Folders Folders `toml:"folders"`
	Files   Files   `toml:"files"`
}

// Folders are the vault's folders.
type Folders struct {
	Compass    string `toml:"compass,omitempty"`
	References string `toml:"references,omitempty"`
	People     string `toml:"people,omitempty"`
	Projects   string `toml:"projects,omitempty"`
	Daily      string `toml:"daily,omitempty"`
	Weekly     string `toml:"weekly,omitempty"`
	Journal    string `toml:"journal,omitempty"`
	Meetings   string `toml:"meetings,omitempty"`
	Notes      string `toml:"notes,omitempty"`
	Desk       string `toml:"desk,omitempty"`
	Skills     string `toml:"skills,omitempty"`
	Routines   string `toml:"routines,omitempty"`
	Log        string `toml:"log,omitempty"`
	Templates  string `toml:"templates,omitempty"`
}

// Files are the notes with a fixed role. The last four belong to adopted vaults
// and are read only when set.
type Files struct {
	Todos         string `toml:"todos,omitempty"`
	Goals         string `toml:"goals,omitempty"`
	Context       string `toml:"context,omitempty"`
	Preferences   string `toml:"preferences,omitempty"`
	Decisions     string `toml:"decisions,omitempty"`
	Self          string `toml:"self,omitempty"`
	Products      string `toml:"products,omitempty"`
	BriefTemplate string `toml:"brief_template,omitempty"`
	NorthStar     string `toml:"north_star,omitempty"`
	Priorities    string `toml:"priorities,omitempty"`
	Soul          string `toml:"soul,omitempty"`
	Memory        string `toml:"memory,omitempty"`
}

// Place is one entry of a Layout.
type Place struct {
	Key    string // as in chief.toml
	Path   *string
	Parent *string // the folder that holds it by default; nil for the vault itself
	Name   string  // its default name; "" if it has no default
}

// Default returns where the place is when chief.toml does not say.
func (p Place) Default() string {
	if p.Parent == nil || p.Name == "" {
		return p.Name
	}
	return path.Join(*p.Parent, p.Name)
}

// Places lists every entry, each after the folder that holds it.
func (l *Layout) Places() []Place {
	d := &l.Folders
	f := &l.Files
	return []Place{
		{"folders.compass", &d.Compass, nil, "compass"},
		{"folders.references", &d.References, nil, "references"},
		{"folders.people", &d.People, &d.References, "people"},
		{"folders.projects", &d.Projects, &d.References, "projects"},
		{"folders.daily", &d.Daily, nil, "daily"},
		{"folders.weekly", &d.Weekly, nil, "weekly"},
		{"folders.journal", &d.Journal, nil, "journal"},
		{"folders.meetings", &d.Meetings, nil, "meetings"},
		{"folders.notes", &d.Notes, nil, "notes"},
		{"folders.desk", &d.Desk, nil, "desk"},
		{"folders.skills", &d.Skills, nil, "skills"},
		{"folders.routines", &d.Routines, nil, "routines"},
		{"folders.log", &d.Log, nil, "log"},
		{"folders.templates", &d.Templates, nil, "templates"},
		{"files.todos", &f.Todos, nil, "todos.md"},
		{"files.goals", &f.Goals, &d.Compass, "goals.md"},
		{"files.context", &f.Context, &d.Compass, "context.md"},
		{"files.preferences", &f.Preferences, &d.Compass, "preferences.md"},
		{"files.decisions", &f.Decisions, &d.Compass, "decisions.md"},
		{"files.self", &f.Self, &d.References, "professional-self.md"},
		{"files.products", &f.Products, &d.References, "products.md"},
		{"files.brief_template", &f.BriefTemplate, &d.Compass, "brief-template.md"},
		{"files.north_star", &f.NorthStar, nil, ""},
		{"files.priorities", &f.Priorities, nil, ""},
		{"files.soul", &f.Soul, nil, ""},
		{"files.memory", &f.Memory, nil, ""},
	}
}

// WithDefaults fills in what is not set.
func (l Layout) WithDefaults() Layout {
	for _, p := range l.Places() {
		if *p.Path == "" {
			*p.Path = p.Default()
		}
	}
	return l
}

// HasRole reports whether chief gives a note's content a meaning of its own.
func (l Layout) HasRole(p string) bool {
	return l.Instructs(p) || withinAny(p, l.Folders.Desk, l.Folders.Journal, l.Folders.Weekly) ||
		slices.ContainsFunc(l.Places(), func(place Place) bool { return *place.Path == p })
}

// Inbox holds the asks that wait for the user.
func (l Layout) Inbox() string { return l.Folders.Desk + "/inbox" }

// OutsideMonthNote ends the name of a month of archived notes that hold outside text.
const OutsideMonthNote = " from outside.md"

// Drop is where the user puts transcripts.
func (l Layout) Drop() string { return l.Folders.Meetings + "/drop" }

// Outbox holds what the user has submitted.
func (l Layout) Outbox() string { return l.Folders.Desk + "/outbox" }

// Create holds the message templates.
func (l Layout) Create() string { return l.Folders.Desk + "/create" }

// Archive holds finished asks and messages.
func (l Layout) Archive() string { return l.Folders.Desk + "/archive" }

// IsTemplateFolder reports whether dir holds templates rather than notes.
func (l Layout) IsTemplateFolder(dir string) bool {
	name := strings.TrimLeft(markdown.Words(path.Base(dir)), "0123456789 ")
	return strings.EqualFold(dir, l.Folders.Templates) || name == "templates" || name == "template"
}

// Within reports whether p is dir or lies under it.
func Within(p, dir string) bool { return p == dir || strings.HasPrefix(p, dir+"/") }

// IsNote reports whether a file name is that of a markdown note.
func IsNote(name string) bool {
	ext := path.Ext(name)
	return name != ext && (strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown"))
}

// Stem returns a path's file name without its extension.
func Stem(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }

var conflictName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\.sync-conflict-|\(([^()]*conflicted copy[^()]*|sfconflict [^()]*|(case )?conflict[ \d:._-]*)\)|_conflict-\d{8}`)
})

// IsConflictCopy reports whether a sync service made this file to keep the
// losing side of a conflict.
func IsConflictCopy(name string) bool {
	return strings.Contains(name, "onflict") && conflictName().MatchString(name)
}

// FileName turns a title into a name that every sync service and wikilink accepts.
func FileName(title string) string {
	name := markdown.OneLine(strings.Map(func(r rune) rune {
		if strings.ContainsRune("/\\:*?\"<>|#^[]`%", r) {
			return ' '
		}
		return r
	}, title))
	if IsConflictCopy(name) {
		name = strings.NewReplacer("(", "", ")", "", "-", " ").Replace(name)
	}
	const maxBytes = 120
	if len(name) > maxBytes {
		name = strings.ToValidUTF8(name[:maxBytes], "")
	}
	return strings.Trim(name, ". ~")
}

// IsTodos reports whether p is the todo list, or the one beside it for tasks that are not synced.
func (l Layout) IsTodos(p string) bool { return p == l.Files.Todos || p == PrivateName(l.Files.Todos) }

// Machines holds a note for each machine, where a vault is on several.
func (l Layout) Machines() string { return l.Folders.Log + "/machines" }
