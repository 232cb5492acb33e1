package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const staleAfter = 5 * time.Minute

// ClearStaleLocks removes the locks that a killed git left: those that are old,
// while no process has them open and no git runs in the repository.
func (r Repo) ClearStaleLocks(ctx context.Context, gitDir string) {
	for _, pattern := range []string{"*.lock", "refs/heads/*.lock", "refs/remotes/*/*.lock"} {
		locks, _ := filepath.Glob(filepath.Join(strings.NewReplacer("[", `\[`, "*", `\*`, "?", `\?`).Replace(gitDir),
			pattern))
		for _, lock := range locks {
			if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()) > staleAfter &&
				!r.mayBeHeld(ctx, lock) {
				_ = os.Remove(lock) // git names it if it stays
			}
		}
	}
}

func (r Repo) mayBeHeld(ctx context.Context, lock string) bool {
	within := func(dir string) bool { return strings.HasPrefix(dir+"/", r.Dir+"/") }
	if runtime.GOOS != "linux" {
		lsof, err := exec.LookPath("/usr/sbin/lsof")
		holders, _ := exec.CommandContext(ctx, lsof, "-t", "--", lock).Output()
		folders, _ := exec.CommandContext(ctx, lsof, "-a", "-c", "git", "-d", "cwd", "-Fn").Output()
		return err != nil || len(holders) > 0 || slices.ContainsFunc(strings.Split(string(folders), "\n"),
			func(l string) bool { return within(strings.TrimPrefix(l, "n")) })
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	return len(processes) == 0 || slices.ContainsFunc(processes, func(process string) bool {
		name, _ := os.ReadFile(process + "/comm")
		dir, _ := os.Readlink(process + "/cwd")
		files, _ := filepath.Glob(process + "/fd/*")
		return strings.HasPrefix(string(name), "git") && within(dir) ||
			slices.ContainsFunc(files, func(fd string) bool {
				target, _ := os.Readlink(fd)
				return target == lock
			})
	})
}
