// Package automation finds what already runs by itself for the user on this machine.
package automation

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"howett.net/plist"

	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/conffile"
)

// Job is one thing that runs by itself. Its text may hold secrets.
type Job struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	When string `json:"when"`
	What string `json:"what"`
}

// Find reads the user's own schedulers, and the agents' settings in their home and in some folders.
func Find(ctx context.Context, home, vault string, projects []string) []Job {
	jobs := slices.Concat(crontab(ctx), launchd(home), timers(home), workflows(vault))
	var dirs []string
	for _, agent := range agents.All.WithHooks() {
		dirs = append(dirs, agent.Dir(home))
	}
	for _, project := range append(projects, vault) {
		for _, agent := range agents.All.WithHooks() {
			dirs = append(dirs, filepath.Join(project, agent.Profile().ProjectDir))
		}
	}
	for _, dir := range dirs {
		jobs = slices.Concat(jobs, hooks(dir), scheduled(dir))
	}
	return jobs
}

// each reads the files in a folder that fit a pattern.
func each(dir, pattern string, read func(file, text string) []Job) (jobs []Job) {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		text, err := conffile.Read(filepath.Join(dir, name))
		if err != nil {
			jobs = append(jobs, Job{"unreadable", filepath.Join(dir, name), "", err.Error()})
		} else {
			jobs = append(jobs, read(filepath.Join(dir, name), text)...)
		}
	}
	return jobs
}

func matches(pattern, text string) string {
	var found []string
	for _, m := range regexp.MustCompile(`(?m)`+pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Trim(m[1], "\"' \r"))
	}
	return strings.Join(found, "; ")
}

func crontab(ctx context.Context) (jobs []Job) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "crontab", "-l").Output() // it fails when there is none
	for _, m := range regexp.MustCompile(`(?m)^\s*(@\w+|[\d*]\S*(?:[ \t]+\S+){4})[ \t]+(.+)$`).FindAllStringSubmatch(string(out), -1) {
		jobs = append(jobs, Job{"cron", "crontab", m[1], m[2]})
	}
	return jobs
}

func launchd(home string) []Job {
	return each(filepath.Join(home, "Library/LaunchAgents"), "*.plist", func(file, text string) []Job {
		var p struct {
			Program               string
			ProgramArguments      []string
			StartInterval         int
			StartCalendarInterval any // a dictionary, or a list of them
		}
		when := "at login"
		if _, err := plist.Unmarshal([]byte(text), &p); err != nil {
			p.Program = "cannot be read: " + err.Error()
		} else if p.StartInterval > 0 {
			when = fmt.Sprintf("every %d s", p.StartInterval)
		} else if p.StartCalendarInterval != nil {
			when = strings.ReplaceAll(fmt.Sprint(p.StartCalendarInterval), "map", "")
		}
		return []Job{
			{
				"launchd", filepath.Base(file), when,
				strings.Join(append(strings.Fields(p.Program), p.ProgramArguments...), " "),
			},
		}
	})
}

func timers(home string) []Job {
	return each(filepath.Join(home, ".config/systemd/user"), "*.timer", func(file, text string) []Job {
		unit := cmp.Or(matches(`^Unit=(.+)$`, text), strings.TrimSuffix(filepath.Base(file), ".timer")+".service")
		service, _ := conffile.Read(filepath.Join(filepath.Dir(file), unit))
		return []Job{
			{
				"systemd timer", filepath.Base(file), matches(`^(On\w+=.+)$`, text),
				cmp.Or(matches(`^ExecStart=(.+)$`, service), unit),
			},
		}
	})
}

func workflows(vault string) []Job {
	return each(filepath.Join(vault, ".github/workflows"), "*.y*ml", func(file, text string) []Job {
		return []Job{
			{
				"workflow", filepath.Base(file), cmp.Or(matches(`^\s*-\s*cron:(.+)$`, text), "on events"),
				matches(`^name:(.+)$`, text),
			},
		}
	})
}

func hooks(dir string) []Job {
	read := func(file, text string) (jobs []Job) {
		var settings struct {
			Hooks map[string][]struct {
				Hooks []struct{ Command, URL, Prompt string }
			}
		}
		if j, err := conffile.ParseJSON(text); err == nil {
			_ = json.Unmarshal(j.Get(), &settings)
		}
		events := map[string][]string{}
		for _, event := range slices.Sorted(maps.Keys(settings.Hooks)) {
			for _, group := range settings.Hooks[event] {
				for _, h := range group.Hooks {
					events[h.Command+h.URL+h.Prompt] = append(events[h.Command+h.URL+h.Prompt], event)
				}
			}
		}
		for _, what := range slices.Sorted(maps.Keys(events)) {
			jobs = append(jobs, Job{"agent hook", file, strings.Join(events[what], ", "), what})
		}
		return jobs
	}
	return append(each(dir, "settings*.json", read), each(dir, "hooks.json", read)...)
}

// scheduled reads the tasks that Claude Code, Claude Desktop and Codex keep locally.
func scheduled(dir string) []Job {
	const kind = "agent task"
	return slices.Concat(
		each(dir, "scheduled-tasks/*/SKILL.md", func(file, text string) []Job {
			return []Job{{kind, filepath.Dir(file), "as set in the app", matches(`^description:(.+)$`, text)}}
		}),
		each(dir, "automations/*/automation.toml", func(file, text string) []Job {
			return []Job{{kind, filepath.Dir(file), matches(`^rrule\s*=(.+)$`, text), matches(`^name\s*=(.+)$`, text)}}
		}),
		each(dir, "scheduled_tasks.json", func(file, text string) (jobs []Job) {
			var list struct {
				Tasks []struct{ Cron, Prompt string }
			}
			_ = json.Unmarshal([]byte(text), &list)
			for _, t := range list.Tasks {
				jobs = append(jobs, Job{kind, file, t.Cron, t.Prompt})
			}
			return jobs
		}),
	)
}
